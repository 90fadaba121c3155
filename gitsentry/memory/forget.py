"""Hiding a record, and removing its text for good."""

from collections.abc import Iterable
from typing import NamedTuple

from gitsentry.base.errors import Refused
from gitsentry.base.text import plural
from gitsentry.brain.kinds import KNOWLEDGE_KINDS
from gitsentry.brain.record import Record
from gitsentry.memory.facts import standings
from gitsentry.memory.index.refresh import refresh
from gitsentry.memory.known_paths import drop_watch
from gitsentry.memory.links import links
from gitsentry.memory.team.maintenance import publish_erasures, publish_soon
from gitsentry.memory.terms import listed, starts
from gitsentry.project import Project, current_session

PUBLISHED = "sentry/brain"


class Erased(NamedTuple):
    ids: list[str]
    quoted_by: list[str]  # other records that hold the same words
    published: list[str]  # refs of the project that hold a plaintext copy of the brain
    team_fault: str  # why the team index may still hold the text


def forget(project: Project, ids: str | Iterable[str], *, reason: str = "") -> list[Record]:
    """Hide records from search and routing. Their text stays in the history."""
    records = resolved(project, ids)
    for record in records:
        if record.kind not in KNOWLEDGE_KINDS and not record.erased:
            raise Refused(
                f"{record.id} is an audit record ({record.kind}), which cannot be hidden",
                "`git sentry erase` removes its text.",
            )
    found = standings(project, records)
    if fresh := [r.id for r in records if found[r.id] not in ("forgotten", "erased")]:
        retract(project, fresh, reason)
        publish_soon(project)
    return records


def retract(project: Project, ids: list[str], reason: str) -> None:
    text = f"Forgot {plural(len(ids), 'record')}" + (f": {reason}" if reason else "")
    data = {"ids": ids, "reason": reason}
    project.ledger.append(Record("retraction", text, session=current_session(), data=data))


def erase_records(project: Project, records: list[Record], author: str = "") -> Erased:
    """From the ledger and the indexes, without looking for what quotes them."""
    if present := [record for record in records if not record.erased]:
        _keep_replaced(project, present)
        project.ledger.erase([record.id for record in present], author=author)
    else:
        project.ledger.fold()  # finishes an erasure that was cut short
    links(project).refresh()
    drop_watch(project)
    refresh(project)
    fault = publish_erasures(project)
    project.maintain_soon()
    return Erased([record.id for record in records], [], _published(project), fault)


def resolved(project: Project, ids: str | Iterable[str]) -> list[Record]:
    found = (project.catalog.resolve(id.strip()) for id in ([ids] if isinstance(ids, str) else ids))
    return list({record.id: record for record in found}.values())


def _keep_replaced(project: Project, records: list[Record]) -> None:
    """An outdated fact must not hold again because its successor's body is gone."""
    going = {record.id for record in records}
    for record in records:
        if replaced := sorted(set(listed(record.data, "supersedes")) - going):
            data = {"supersedes": replaced, "valid_from": starts(record)}
            text = f"{plural(len(replaced), 'record')} superseded by an erased one"
            project.ledger.append(Record("retirement", text, data=data))


def _published(project: Project) -> list[str]:
    if project.is_global:
        return []
    patterns = (f"refs/heads/{PUBLISHED}", f"refs/remotes/*/{PUBLISHED}")
    return project.repo.text("for-each-ref", "--format=%(refname:short)", *patterns).split()
