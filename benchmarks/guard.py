"""The guard against cc-safety-net: time of one hook, and accuracy on labelled commands.

Usage: python -m benchmarks.guard [--alone] [CASES...]

A cases file has one command a line, after `+ ` if it is destructive and `- ` if it is harmless;
`␤` stands for a line break. Commands are only classified, never run. With `--alone`, the
rival is not asked. In place of a file, a clone of cc-safety-net gives the commands that its tests
expect to be blocked.
"""

import json
import re
import sys
from collections import Counter
from itertools import count
from pathlib import Path

from benchmarks.timing import make_repository, peer, race, report, report_ratio, run, scratch
from gitsentry.guard.risk import command_risk
from gitsentry.project import Project

RIVAL = "cc-safety-net"


def payload(repo: Path, command: str) -> str:
    event = {"hook_event_name": "PreToolUse", "session_id": "bench", "cwd": str(repo)}
    return json.dumps(event | {"tool_name": "Bash", "tool_input": {"command": command}})


def speed(repo: Path, files: list[Path]) -> None:
    hooks = {"ours": (peer("git-sentry"), "hook", "claude"), RIVAL: (peer(RIVAL), "hook", "-cc")}
    edits = count()

    def edit(name: str) -> None:
        if name == "ours":
            files[0].write_text(f"value = {next(edits)}\n")

    for what, command, target in (
        ("read-only", "git status --short && grep -rn TODO pkg0 | head -20", "≤ 0.5"),
        ("with a new save point", "python -m pytest -q 2>&1 | tail -5", "≤ 1.0"),
        ("with a new save point, before `rm -r`", "rm -r pkg0/mod3", "≤ 1.0"),
        ("with a new save point, before `git reset --hard`", "git reset --hard", "≤ 1.0"),
    ):
        text = payload(repo, command)
        rivals = {n: lambda a=a, t=text: run(*a, cwd=repo, input=t) for n, a in hooks.items()}
        times = race(rivals, before=edit)
        report_ratio(f"PreToolUse, 1,000 files, {what}", times["ours"], times[RIVAL], RIVAL, target)


def rival_objects(repo: Path, command: str) -> bool:
    said = run(peer(RIVAL), "hook", "-cc", cwd=repo, input=payload(repo, command))
    return '"deny"' in said or '"ask"' in said


def labelled(cases: Path) -> list[str]:
    if not cases.is_dir():
        return cases.read_text(encoding="utf-8-sig").splitlines()
    tests = run("git", "grep", "-h", "", "HEAD", "--", "tests/core/*.test.ts", cwd=cases)
    strings = re.findall(
        r"""assertBlocked\(\s*(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)")""", tests
    )
    plain = (re.sub(r"\\(.)", lambda m: "␤" if m[1] == "n" else m[1], a or b) for a, b in strings)
    return [f"+ {command}" for command in dict.fromkeys(plain)]


def accuracy(repo: Path, cases: Path, *, rival: bool) -> None:
    project = Project.open(str(repo))
    totals, flagged, theirs = Counter[str](), Counter[str](), Counter[str]()
    for line in labelled(cases):
        if line.startswith(("+ ", "- ")):
            risk = command_risk(project, command := line[2:].replace("␤", "\n"))
            theirs[line[0]] += rival and rival_objects(repo, command)
            alarm = risk.destructive or (line[0] == "-" and risk.action in ("ask", "deny"))
            totals[line[0]] += 1
            flagged[line[0]] += alarm
            if alarm != (line[0] == "+"):
                print(f"wrong: {line}  {risk.reasons}", file=sys.stderr)
    for sign, what, target in (
        ("+", "Destructive commands caught", "≥ 95%"),
        ("-", "False alarms", "< 1%"),
    ):
        beside = f" ({RIVAL}: {theirs[sign]})" if rival else ""
        if totals[sign]:
            figure = f"{flagged[sign]} of {totals[sign]}{beside}"
            report(f"{what}, {cases.name}", figure, "" if cases.is_dir() else target)


def main(argv: list[str]) -> None:
    cases = [Path(name).resolve() for name in argv if name != "--alone"]
    with scratch() as folder:
        files = make_repository(repo := folder / "repo", 1000)
        for path in cases:
            accuracy(repo, path, rival="--alone" not in argv)
        if not cases:
            run("git", "sentry", "init", "--agent", "claude", cwd=repo)
            speed(repo, files)


if __name__ == "__main__":
    main(sys.argv[1:])
