"""Looking recorded sessions up."""

import json
from collections.abc import Mapping
from typing import Any

from gitsentry.base.errors import SentryError
from gitsentry.project import Project
from gitsentry.recorder import store
from gitsentry.recorder.model import Call as Call
from gitsentry.recorder.model import Prompt as Prompt
from gitsentry.recorder.model import Summary as Summary
from gitsentry.recorder.model import Turn as Turn
from gitsentry.recorder.model import summarise
from gitsentry.recorder.tape import SECOND

MIN_PREFIX = 4


def summary(project: Project, session: str) -> Summary | None:
    query = "SELECT state FROM sessions WHERE id = ?"
    found = store.rows(project, query, (store.storable(session),))
    return summarise(json.loads(found[0][0])) if found else None


def resolve(project: Project, prefix: str) -> Summary:
    """The session with this id, or the only one whose id starts so; `last` is the newest."""
    if exact := summary(project, prefix):
        return exact
    if prefix == "last":
        if not (newest := sessions(project, limit=1)):
            raise SentryError(
                "no session is recorded", "`git sentry init --agent NAME` starts that."
            )
        return newest[0]
    query = "SELECT state FROM sessions WHERE id > ?1 AND id < ?1 || char(1114111) LIMIT 2"
    found = store.rows(project, query, (store.storable(prefix),))
    if len(found) == 1 and len(prefix) >= MIN_PREFIX:
        return summarise(json.loads(found[0][0]))
    problem = "more than one session starts with" if len(found) > 1 else "no session has the id"
    raise SentryError(f"{problem} {prefix!r}", "`git sentry sessions` lists them.")


def sessions(
    project: Project,
    *,
    limit: int | None = None,
    offset: int = 0,
    since: str = "",
    meta: Mapping[str, Any] = {},
    name: str = "",
    parent: str = "",
    worktree: str | None = None,
    hooked: bool = False,
) -> list[Summary]:
    """The most recently active first. `hooked` leaves out Python's, and those only imported."""
    terms, values = ["last >= ?", "state ->> 'last_activity' >= ?"], [since[:SECOND], since]
    for key, wanted in (("name", name or None), ("parent", parent or None), ("worktree", worktree)):
        if wanted is not None:
            terms.append(f"state ->> '{key}' = ?")
            values.append(store.storable(wanted))
    if hooked:
        terms.append("state ->> 'host' != 'python' AND state ->> 'clock' IS NOT NULL")
    for key, wanted in meta.items():
        terms.append("""EXISTS (SELECT 1 FROM json_each(state, '$.metadata') WHERE key = ? AND (
            CASE WHEN type IN ('true', 'false', 'null') THEN type = lower(?)
            ELSE CAST(value AS TEXT) = ? END))""")
        values += [store.storable(key), *[store.storable(str(wanted))] * 2]
    query = f"""SELECT state FROM sessions WHERE {" AND ".join(terms)}
    ORDER BY last DESC, state ->> 'last_activity' DESC LIMIT ? OFFSET ?"""
    found = store.rows(project, query, (*values, _most(limit), offset))
    return [summarise(json.loads(state)) for (state,) in found]


def turns(
    project: Project, session: str, *, limit: int | None = None, offset: int = 0
) -> list[Turn]:
    """Oldest first, those of subagents among them."""
    query = "SELECT facts, body FROM turns WHERE session = ? ORDER BY time, n LIMIT ? OFFSET ?"
    found = store.rows(project, query, (store.storable(session), _most(limit), offset))
    return [store.unpack(Turn, *row)._replace(number=n) for n, row in enumerate(found, offset + 1)]


def prompts(project: Project, session: str, *, limit: int | None = None) -> list[Prompt]:
    """What the person typed, oldest first; with `limit`, the latest."""
    return [store.unpack(Prompt, *row) for row in _latest(project, "prompts", session, limit)]


def calls(project: Project, session: str, *, limit: int | None = None) -> list[Call]:
    """Oldest first; with `limit`, the latest."""
    return [store.unpack(Call, *row) for row in _latest(project, "calls", session, limit)]


def _latest(project: Project, table: str, session: str, limit: int | None) -> list[tuple[Any, ...]]:
    query = f"SELECT facts, body FROM {table} WHERE session = ? ORDER BY n DESC LIMIT ?"
    return store.rows(project, query, (store.storable(session), _most(limit)))[::-1]


def _most(limit: int | None) -> int:
    return -1 if limit is None else limit
