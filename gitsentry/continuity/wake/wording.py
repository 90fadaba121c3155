"""What to say about a counter."""

from shlex import quote

from gitsentry.base import clock
from gitsentry.base.text import one_line, plural
from gitsentry.continuity.wake.counters import Counter


def advice(counter: Counter) -> str:
    name, note = quote(counter.name), one_line(counter.note, 100)
    if counter.kind == "tick":
        return (
            f"{plural(counter.total, 'cycle')} without stepping back. Check that the work still "
            'serves the goal, then run `git sentry thought "CONCLUSION"`.'
        )
    if counter.kind == "loop":
        return (
            f"Open loop going cold, touched {clock.ago(counter.time)}{f' ({note})' if note else ''}"
            f": follow up, then `git sentry touch {name}`; add --close if it is settled."
        )
    used = f"{counter.total} of {plural(counter.budget, 'attempt')}"
    used += f"; last: {note}" if note else ""
    if not counter.spent:
        return f"Retry budget for {name}: used {used}."
    return (
        f"Retry budget spent ({used}): change approach or ask the user, "
        f"then `git sentry attempt {name} --close`."
    )
