"""What a session's prompts and tool calls show, with no model to ask."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.base.text import one_line
from gitsentry.recorder.model import Call, Prompt
from gitsentry.recorder.nudges import is_nudge

# How a prompt begins that is a handoff, pasted in.
OPENING = "Continue the work below from where the last session stopped."
_RUNNER = re.compile(
    r"(?:^|[;&|(\n]) *(?:\w+=\S* +|timeout \S+ +|time +|(?:uv|poetry|pdm|hatch|pipenv) run +"
    r"|(?:npx|bunx|bundle exec|pnpm exec) +)*(?:\S*/)?"
    r"(?:py\.?test|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|run[-_]?tests?(?:\.\w+)?"
    r"|python[\d.]* +(?:-\w +)*(?:-m +(?:pytest|unittest)|manage\.py +test|(?:\S*/)?test_\w+\.py)"
    r"|(?:npm|pnpm|yarn|bun|deno|cargo|go|make|just|mvnw?|gradlew?|dotnet|swift|mix|rake|rails"
    r"|bazel|flutter|dart|playwright|node)(?: +(?:run|-\S+))* +(?:--)?(?:test|nextest)(?::\S+)?)"
    r"(?=$|[\s;&|)])"
)
_TOTALS = re.compile(
    r"\b\d+ (?:pass|fail|error|tests?\b|examples?\b)|^(?:OK|ok|FAILED|FAIL|PASS)\b"
)
_FAILING = re.compile(
    r"(?m)\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^(?:--- )?FAIL(?:ED)?\b"
)
_CULPRIT = re.compile(r"^(?:FAILED|FAIL:?|ERROR:?|--- FAIL:|not ok|●|✕) +[^(\s]")
_CAUSE = re.compile(
    r"(?i)error\b|exception\b|fatal|denied|not found|no such|cannot|could not|refused"
)
# These exit 1 to say "no", which is an answer and not a failure.
_PROBE = re.compile(
    r"(?:cd \S+ && )?(?:grep|rg|ls|cat|head|tail|test|\[|which|command -v|diff|find|stat"
    r"|git (?:grep|diff|show|log)|git[ -]sentry) "
)
_MADE = re.compile(r"(?m)^(?:Output: )?\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)")
_MESSAGE = re.compile(
    r"""\bcommit\b[^\n|;&]*? -[a-z]*m ?["'](?:\$\(cat <<.{1,12}\n\s*)?([^\n"']+)"""
)


class Commit(NamedTuple):
    id: str  # abbreviated; empty if git was told to be quiet
    subject: str


def requests(prompts: Sequence[Prompt]) -> list[str]:
    """The prompts that say what to do, oldest first."""
    found = []
    for prompt in prompts:
        text = prompt.text.strip()
        if text.startswith(OPENING):
            text = next(iter(re.findall(r"(?m)^Goal: (.*)", text)), "")
        if re.match(r"/(?:compact|clear|sentry:\w+)\b|/[\w:-]+$", text):
            continue
        if not is_nudge(text):
            found.append(text)
    return list(dict.fromkeys(found))


def commits_in(calls: Sequence[Call]) -> list[Commit]:
    found = []
    for call in calls:
        if " commit" in call.command and "git" in call.command:
            printed = [Commit(*match) for match in _MADE.findall(call.output)]
            found += printed or [Commit("", text) for text in _MESSAGE.findall(call.command)]
    return found


def last_test(calls: Sequence[Call]) -> str:
    runs = [n for n, call in enumerate(calls) if is_test(call.command)]
    if not runs:
        return ""
    call = calls[runs[-1]]
    lines = _lines(call)
    totals = [line for line in lines if _TOTALS.search(line)][-1:]
    # A pipe into `tail` hides the exit status, and a run in the background has none yet.
    if call.failed or _FAILING.search(call.output):
        culprits = [line for line in lines if _CULPRIT.match(line) and line not in totals]
        verdict, detail = "failed", totals + culprits[:2] or [_cause(call)]
    else:
        sure = totals or (lines and "|" not in call.command)
        verdict, detail = "passed" if sure else "ran, result unknown", totals
    said = "; ".join(one_line(line, 120) for line in detail if line)
    edited = any(c.kind == "write" and not c.failed for c in calls[runs[-1] :])
    return (
        f"`{one_line(call.command, 80)}` {verdict}"
        + (", before the latest edits" if edited else "")
        + (f" ({said})" if said else "")
    )


def failures(calls: Sequence[Call], most: int = 4) -> list[str]:
    """Commands that failed and have not worked since, the latest last."""
    failed: dict[str, tuple[int, Call]] = {}
    for call in calls:
        if call.command and not _PROBE.match(call.command) and not is_test(call.command):
            times = failed.pop(call.command, (0,))[0]
            if call.failed:
                failed[call.command] = times + 1, call
    return [
        f"`{one_line(command, 80)}`"
        + (f" {times} times" if times > 1 else "")
        + (f" ({one_line(cause, 120)})" if (cause := _cause(call)) else "")
        for command, (times, call) in list(failed.items())[-most:]
    ]


def is_test(command: str) -> bool:
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|<<[\s\S]*""", "", command[:2000])
    return _RUNNER.search(unquoted) is not None


def _lines(call: Call) -> list[str]:
    plain = re.sub(r"\x1b\[[\d;]*m", "", call.output)
    stripped = (line.strip(" =\t") for line in plain.splitlines())
    return [line for line in stripped if line and not line.startswith("Exit code ")]


def _cause(call: Call) -> str:
    lines = _lines(call)
    return (list(filter(_CAUSE.search, lines)) or lines or [""])[-1]
