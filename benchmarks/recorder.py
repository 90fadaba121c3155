"""What the recorder adds to a model call and to a hook: `python -m benchmarks.recorder`."""

import json
import os
import statistics
import sys
import time
from functools import partial
from itertools import count
from pathlib import Path

from anthropic.types import Message

from benchmarks.timing import make_repository, race, report, report_ratio, run, scratch
from gitsentry import Guard
from gitsentry.base import clock

MODEL = "claude-sonnet-4-5"
PROSE = "The refund handler retries on a timeout, so its key must be idempotent. "
CODE = "def refund(order, key):\n    return gateway.post('/refunds', json={'id': order.id})\n"
TURNS = 2000
_ids = count()


def main(argv: list[str]) -> None:
    with scratch() as folder:
        repo = folder / "repo"
        make_repository(repo, 1000)
        run("git", "sentry", "init", cwd=repo)
        os.environ["GITSENTRY_BREAKER_WARN_COST"] = "0"
        calls(repo)
        hooks(repo, folder)


def calls(repo: Path) -> None:
    guard = Guard("bench", path=repo, max_cost=1e6, max_monthly_cost=1e6, warn_at="99%")
    for what, question, tools in (
        ("short messages", PROSE, False),
        ("4 kB messages", PROSE * 56, False),
        ("a tool call and its 4 kB result each turn", CODE * 50, True),
        ("100 kB messages", PROSE * 1400, False),
    ):
        times, history = [], []
        with guard.session() as session:
            for n in range(TURNS):
                answer = {"type": "tool_result", "tool_use_id": f"t{n - 1}", "content": question}
                history.append({"role": "user", "content": [answer] if tools else question})
                reply = _reply(n, tools)
                start = time.perf_counter()
                session.call(lambda **_: reply, model=MODEL, messages=history)  # noqa: B023
                times.append((time.perf_counter() - start) * 1000)
                history.append({"role": "assistant", "content": reply.content})
        median, early, late = map(statistics.median, (times, times[:200], times[-200:]))
        slow = statistics.quantiles(times, n=100)[-1]
        figure = f"{median:.2f} ms (p99 {slow:.1f}; last turns {late / early:.2f} of the first)"
        report(f"`session.call` over {TURNS:,} turns, {what}", figure, "≤ 1 ms")


def _reply(n: int, tools: bool) -> Message:
    content = [{"type": "text", "text": PROSE * 6}]
    if tools:
        content.append({"type": "tool_use", "id": f"t{n}", "name": "read", "input": {"n": n}})
    usage = {"input_tokens": 20, "output_tokens": 100, "cache_read_input_tokens": 900}
    fields = {"id": "m", "type": "message", "role": "assistant", "model": MODEL, "usage": usage}
    return Message.model_validate(fields | {"content": content})


def hooks(repo: Path, folder: Path) -> None:
    small, large = folder / "small.jsonl", folder / "large.jsonl"
    for path, megabytes in ((small, 1), (large, 100)):
        with path.open("w") as file:
            while file.tell() < megabytes << 20:
                file.write(_exchange())
    os.environ["GITSENTRY_MAINTENANCE_AUTO"] = "true"
    first = race(
        {
            p.stem: lambda p=p: _hook(repo, "PostToolUse", p, f"new{next(_ids)}")
            for p in (small, large)
        },
        rounds=1,
    )
    what = "A session's first hook, on a 100 MB transcript"
    report_ratio(what, first["large"], first["small"], "one on 1 MB")
    run("git", "sentry", "sessions", cwd=repo)
    os.environ["GITSENTRY_MAINTENANCE_AUTO"] = "false"

    def grow(name: str) -> None:
        with (folder / f"{name}.jsonl").open("a") as file:
            file.write(_exchange())

    for event in ("PreToolUse", "PostToolUse", "PostToolBatch"):
        rivals = {p.stem: partial(_hook, repo, event, p, p.stem) for p in (small, large)}
        times = race(rivals, before=grow)
        what = f"{event} on a 100 MB transcript"
        report_ratio(what, times["large"], times["small"], "one on 1 MB", "1.0")


def _exchange() -> str:
    usage = {"input_tokens": 5, "output_tokens": 80, "cache_read_input_tokens": 20_000}
    said = {"id": f"m{next(_ids)}", "model": MODEL, "usage": usage, "content": PROSE * 3}
    result = {"content": [{"type": "tool_result", "content": CODE * 100}]}
    lines = ({"type": "user", "message": result}, {"type": "assistant", "message": said})
    return "".join(json.dumps(line | {"timestamp": clock.iso()}) + "\n" for line in lines)


def _hook(repo: Path, event: str, transcript: Path, session: str) -> None:
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": f"t{next(_ids)}"}
    call["tool_response"] = {"stdout": "pkg0"}
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(repo)}
    payload["transcript_path"] = str(transcript)
    payload |= {"tool_calls": [call]} if event == "PostToolBatch" else call
    run("git-sentry", "hook", "claude", cwd=repo, input=json.dumps(payload))


if __name__ == "__main__":
    main(sys.argv[1:])
