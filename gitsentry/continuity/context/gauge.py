"""Measuring a session's context against the window that it really has."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gitsentry.base.text import one_line
from gitsentry.continuity.context.settings import ASK_AT, FULL_AT, WINDOW
from gitsentry.continuity.context.window import usable
from gitsentry.continuity.handoff import session_state
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.model import Call, Summary

USUAL_WINDOW, LARGE_WINDOW = 200_000, 1_000_000
ESTIMATED_START, ESTIMATED_MESSAGE = 15_000, 1_000
RECENT_CALLS, REPEATS = 40, 3


class Health(NamedTuple):
    session: str
    state: str  # ok, filling or full
    percent: int
    tokens: int
    window: int
    estimated: bool  # the host gives no token counts, so they are reckoned from messages
    window_assumed: bool
    compactions: int
    signs: Sequence[str] = ()  # of an agent that is losing track

    def __str__(self) -> str:
        of = f"{self.tokens:,} of {'an assumed ' * self.window_assumed}{self.window:,} tokens"
        basis = ", estimated from the message count" if self.estimated else ""
        return f"{'about ' * self.estimated}{self.percent}% full ({of}{basis})"


def check_context(project: Project, session: str = "") -> Health | None:
    """Of `session`, or else of this worktree's latest. None when none was recorded."""
    if session:
        summary = read.summary(project, session)
    else:
        latest = read.sessions(project, limit=1, worktree=project.repo.worktree, hooked=True)
        summary = latest[0] if latest else None
    if not summary:
        return None
    known = session_state.read(project, summary.id)
    return measure(project, summary, known)._replace(signs=recent_signs(project, summary.id, known))


def measure(project: Project, summary: Summary, known: Mapping[str, Any]) -> Health:
    compacted = known.get("compacted", {})
    tokens, estimated = summary.context_tokens, not (summary.context_tokens or summary.turns)
    if estimated:
        messages = summary.prompts + summary.calls - compacted.get("messages", 0)
        tokens = ESTIMATED_START + ESTIMATED_MESSAGE * messages
    elif tokens == compacted.get("tokens"):  # the transcript does not show the compaction yet
        tokens = 0
    large = "[1m]" in summary.model or summary.context_tokens > USUAL_WINDOW
    stated = summary.window or project.settings.get(WINDOW)
    window = usable(project, stated or (LARGE_WINDOW if large else USUAL_WINDOW), known)
    percent = tokens * 100 // window
    filling = "filling" if percent >= project.settings.get(ASK_AT) else "ok"
    return Health(
        summary.id,
        "full" if percent >= project.settings.get(FULL_AT) else filling,
        percent,
        tokens,
        window,
        estimated,
        not stated and window in (USUAL_WINDOW, LARGE_WINDOW),
        summary.compactions,
    )


def recent_signs(project: Project, session: str, known: Mapping[str, Any]) -> list[str]:
    since = known.get("compacted", {}).get("time", "")
    calls = read.calls(project, session, limit=RECENT_CALLS)
    return signs([call for call in calls if call.time > since and not call.agent])


def signs(calls: Sequence[Call]) -> list[str]:
    reads, failures = Counter[tuple[str, int | None]](), Counter[str]()
    for call in calls:
        what = call.command or " ".join((call.name, *call.paths))
        failures[what] = failures[what] + 1 if call.failed else 0
        if call.kind == "read" and not call.failed and "read" in call.name.lower():
            reads.update((path, call.offset) for path in call.paths)
        elif call.kind != "read":  # after a change, reading again is right
            for key in [key for key in reads if call.kind != "write" or key[0] in call.paths]:
                del reads[key]
    return [
        *(f"{path} was read {n} times unchanged" for (path, _), n in reads.items() if n >= REPEATS),
        *(
            f"`{one_line(what, 60)}` failed {n} times"
            for what, n in failures.items()
            if n >= REPEATS
        ),
    ][:3]
