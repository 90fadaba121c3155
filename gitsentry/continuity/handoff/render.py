"""A handoff in words: whole, or cut to what the next agent needs first."""

from collections.abc import Iterator, Sequence

from gitsentry.base import clock
from gitsentry.base.text import one_line, plural, some
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.recorder.evidence import OPENING

_OCCASIONS = {
    "context": "its context was nearly full",
    "compaction": "written before compaction",
    "interrupted": "that session was cut off",
    "unended": "that session was cut off, or is still running",
}
_SHORTEST = 60  # a line cut shorter than this says nothing


def whole(handoff: Handoff) -> str:
    lines = [f"From: {handoff.teammate}"] if handoff.teammate else []
    lines.append(f"Branch: {_position(handoff)}")
    for label, value in _sections(handoff):
        if isinstance(value, str):
            lines.append(f"{label}: {value}")
        else:
            lines += [f"{label}:", *(f"- {item}" for item in value)]
    if handoff.savepoint:
        lines.append(f"Save point: {handoff.savepoint}")
    return "\n".join(lines)


def continuation_prompt(handoff: Handoff) -> str:
    return f"{OPENING} Check it against `git status` first.\n\n{whole(handoff)}"


def brief(handoff: Handoff, since: str = "", room: int = 1200) -> str:
    """About `room` characters at most. `since` says what has changed in the repository."""
    occasion = _OCCASIONS.get(handoff.reason)
    when = clock.ago(handoff.time) + (f"; {occasion}" if occasion else "")
    who = f" from {handoff.teammate}" if handoff.teammate else ""
    head = [f"Handoff{who} ({when}) on {_position(handoff)}"]
    tail = [f"Since then: {one_line(since, 400)}"] if since else []
    lines = [
        f"{label}: {' '.join((value if isinstance(value, str) else '; '.join(value)).split())}"
        for label, value in _sections(handoff, most_files=6)
    ]
    room -= sum(len(line) + 3 for line in head + tail)
    if sum(len(line) + 3 for line in lines) > room:
        tail.append(f"All of it: `git sentry handoff --show {handoff.id}`")
        room -= len(tail[-1])
        lines = _shared(lines[: max(1, room // _SHORTEST)], room)
    return "\n  ".join(head + lines + tail)


def _shared(lines: list[str], room: int) -> list[str]:
    """Short lines stay whole and long ones share the rest, with a triple share for the first."""
    shares = {n: 3 if n == 0 else 1 for n in range(len(lines))}
    for n in sorted(shares, key=lambda n: len(lines[n]) / shares[n]):
        lines[n] = one_line(lines[n], max(_SHORTEST, room * shares[n] // sum(shares.values()) - 3))
        room -= len(lines[n]) + 3
        del shares[n]
    return lines


def _position(handoff: Handoff) -> str:
    at = f'{handoff.commit[:7]} "{one_line(handoff.subject, 60)}"'
    return (
        (handoff.branch or "a detached HEAD")
        + (f" at {at}" if handoff.commit else ", before the first commit")
        + (f", in the middle of a {handoff.operation}" if handoff.operation else "")
    )


def _sections(handoff: Handoff, most_files: int = 50) -> Iterator[tuple[str, Sequence[str]]]:
    """Most useful first."""
    files = some(list(handoff.uncommitted[:most_files]), most_files)
    if (unnamed := handoff.uncommitted_count - len(handoff.uncommitted[:most_files])) > 0:
        files += f" and {plural(unnamed, 'more file')}"
    early = " (the session worked on after this)" if handoff.outdated else ""
    for label, value in (
        (f"Note{early}", handoff.summary),
        (f"Remaining{'' if handoff.summary else early}", handoff.remaining),
        ("Stopped", handoff.warning),
        ("Goal", handoff.goal),
        ("Latest request", handoff.request),
        ("Open tasks", handoff.tasks),
        ("Last test", handoff.test),
        ("Uncommitted", files),
        ("Tried and failed", handoff.failures),
        ("Decided", handoff.decisions),
        ("Agent's last message", handoff.last_message),
        ("Committed", handoff.commits),
    ):
        if value:
            yield label, value
