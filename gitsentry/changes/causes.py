"""Deciding who changed a file between two save points. What cannot be known is left open."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.changes.blobs import Blobs, blend
from gitsentry.changes.calls import Call
from gitsentry.changes.intent import Promise
from gitsentry.changes.lines import Text, hunks, unchanged, words
from gitsentry.changes.model import AUTHORED, Cause, FileChange, Manner, Step


class Verdict(NamedTuple):
    cause: Cause
    step: Step | None = None
    suspects: tuple[str, ...] = ()


PERSON = Verdict("person")


class Interval(NamedTuple):
    since: int
    until: int
    calls: Sequence[Call]  # those that ran in it
    head_moved: bool


def ran_in(call: Call, since: int, until: int) -> bool:
    return call.since < until and (call.until is None or call.until > since)


def causes_of(
    file: FileChange, interval: Interval, blobs: Blobs
) -> Iterator[tuple[Verdict, FileChange]]:
    """One cause; or two, if a person edited the file that a file tool wrote."""
    calls = [call for call in interval.calls if file.path not in call.intent.earlier]
    naming = [call for call in calls if {file.path, file.was} & call.intent.named.keys()]
    able = [call for call in naming if call.state != "background"]
    able = able or [call for call in calls if call.intent.other or call in naming]
    if not able:
        yield _bystanders(interval), file
    elif len(able) == 1 and (promise := able[0].intent.promises.get(file.path)):
        yield from _checked(file, able[0], promise, interval, blobs)
    elif all(_doubtful(call, file, interval) for call in able) or len(_sessions(able)) > 1:
        yield Verdict("unknown", None, _sessions(able)), file
    else:
        manners = [_manner(call, file, interval) for call in able]
        manner = next((m for m in manners if m not in AUTHORED), manners[0])
        yield _shared(able), file._replace(manner=manner)


def _sessions(calls: Sequence[Call]) -> tuple[str, ...]:
    return tuple(sorted({call.step.session for call in calls}))


def _bystanders(interval: Interval) -> Verdict:
    """No call could have done it but a job in the background, whose command may hide anything."""
    jobs = [call for call in interval.calls if call.state == "background"]
    return Verdict("unknown", None, _sessions(jobs)) if jobs else PERSON


def _doubtful(call: Call, file: FileChange, interval: Interval) -> bool:
    """Whether a person's edit explains the change as well as this call does."""
    # The save points around the call are gone, or it may not have been running at all.
    if call.since > interval.since or (call.until or interval.until) < interval.until:
        return True
    if call.state in ("abandoned", "background"):
        return True
    edited = bool(file.old) and not file.ignored and file.path not in call.intent.named
    return call.intent.tests and edited


def _manner(call: Call, file: FileChange, interval: Interval) -> Manner:
    manner = call.intent.named.get(file.path) or call.intent.other or "typed"
    fetched = call.intent.fetched if call.state == "ended" else interval.head_moved
    return "fetched" if fetched and manner == "generated" else manner


def _shared(calls: Sequence[Call]) -> Verdict:
    """Calls of one session: all that they have in common is known."""
    if len(steps := list(dict.fromkeys(call.step for call in calls))) == 1:
        return Verdict("call", steps[0])
    common = (values[0] if len(set(values)) == 1 else "" for values in zip(*steps, strict=True))
    return Verdict("call", Step(*common)._replace(time=steps[-1].time), _sessions(calls))


def _checked(
    file: FileChange, call: Call, promise: Promise, interval: Interval, blobs: Blobs
) -> Iterator[tuple[Verdict, FileChange]]:
    """A file tool changed only what it said that it would."""
    agent, typed = Verdict("call", call.step), file._replace(manner="typed")
    others = [other for other in interval.calls if other is not call and other.intent.other]
    rest = Verdict("unknown", None, _sessions(others)) if others else _bystanders(interval)
    if file.new_blob == promise.blob:
        yield agent, typed
        return
    old, new = blobs.text(file.old_blob), blobs.text(file.new_blob)
    if old is None or new is None or not file.new or file.was or not promise.words:
        yield (agent, typed) if call.state == "ended" else (rest, file)
        return
    spans, promised, unpromised = _without_promised(old, new, set(promise.words))
    if not promised:
        yield Verdict("unknown", None, _sessions([call])) if call.state == "ended" else rest, file
    elif not unpromised:
        yield agent, typed
    else:
        middle = f"{file.new.split()[0]} {blend(file.old_blob, file.new_blob, spans)}"
        yield rest, file._replace(new=middle)
        yield agent, typed._replace(old=middle)


def _without_promised(
    old: Text, new: Text, said: set[int]
) -> tuple[list[tuple[int, range]], bool, bool]:
    """`new` without what the tool wrote, as `blend` takes it; whether it wrote any; and not all."""
    found = hunks(old, new, exact=True)
    same = list(unchanged(found, len(old)))
    spans = [(0, same[0].old)]
    promised = unpromised = False
    for hunk, after in zip(found, same[1:], strict=True):
        foreign = [n for n in hunk.new if not words(new.lines[n]) <= said]
        ours = words(b"".join(old.lines[hunk.old.start : hunk.old.stop])) <= said
        wrote = any(words(new.lines[n]) for n in set(hunk.new).difference(foreign))
        if wrote or (ours and not foreign):
            spans += [(0, hunk.old)] if ours else []
            spans += [(1, range(n, n + 1)) for n in foreign]
            promised, unpromised = True, unpromised or bool(foreign) or not ours
        else:
            spans.append((1, hunk.new))
            unpromised = True
        spans.append((0, after.old))
    return spans, promised, unpromised
