"""SessionStart on a large brain against an empty one, and what the other continuity hooks cost."""

import argparse
import json
import os
import random
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.timing import make_repository, race, report, report_ratio, run, scratch
from gitsentry.base import clock
from gitsentry.brain.record import Record
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.project import Project

_SESSIONS = count()


def history(size: int, commit: str) -> Iterator[Record]:
    """Years of use: mostly save points and notes, with thousands of handoffs and counters."""
    rng, start = random.Random(0), time.time() - size * 600
    words = [f"{rng.getrandbits(20):x}" for _ in range(5000)]
    previous = ""
    for n in range(size):
        text, when = " ".join(rng.choices(words, k=14)), clock.iso(start + n * 600)
        if n % 50 == 0:
            follows = [previous] if previous else []
            handoff = Handoff(time=when, session=f"old{n}", branch="main", commit=commit, goal=text)
            previous = f"handoff{n}"
            yield handoff._replace(follows=follows).record(text, ())._replace(id=previous)
        elif n % 10 == 1:
            data = {"v": 1, "closes": n % 40 == 31}
            yield Record("counter", text, time=when, key=f"attempt:task {n // 40}", data=data)
        else:
            kind = rng.choice(["savepoint", "savepoint", "note", "decision"])
            yield Record(kind, text, time=when, session=f"old{n // 50}")


def hook(folder: Path, event: str, session: str = "", **fields: object) -> str:
    payload = {"hook_event_name": event, "session_id": session or f"s{next(_SESSIONS)}", **fields}
    return run("git-sentry", "hook", "claude", cwd=folder, input=json.dumps(payload))


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args(argv)
    with scratch() as folder:
        os.environ["GITSENTRY_MAINTENANCE_AUTO"] = "false"
        empty, large = folder / "empty", folder / "large"
        for path in (empty, large):
            make_repository(path, 1000)
            run("git-sentry", "init", "--agent", "claude", cwd=path)
        project = Project.open(str(large))
        project.ledger.extend(history(options.records, project.repo.head().commit or ""))
        project.ledger.fold()
        start = {path.name: partial(hook, path, "SessionStart") for path in (empty, large)}
        began = time.perf_counter()
        told = json.loads(start["large"]())["hookSpecificOutput"]["additionalContext"]
        report("SessionStart with every cache missing", f"{time.perf_counter() - began:.1f} s")
        assert "Handoff" in told, told
        taken = race(dict(start), options.rounds)
        what = f"SessionStart, {options.records:,} records and a handoff to deliver"
        report_ratio(what, taken["large"], taken["empty"], "an empty brain", "≤ 1.5")

        def work(name: str) -> None:
            hook(large, "UserPromptSubmit", "working", prompt="Make refunds idempotent")
            (changed := large / "refund.py").write_text(str(next(_SESSIONS)))
            given = {"file_path": str(changed), "content": "x"}
            hook(large, "PostToolUse", "working", tool_name="Write", tool_input=given)

        ending = {"end": partial(hook, large, "SessionEnd", "working")}
        taken = race(dict(ending), 5, work)
        report("SessionEnd, writing a handoff and a digest", f"{taken['end']:.0f} ms", "≤ 1,500 ms")


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
