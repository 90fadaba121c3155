"""How often the guard asks about the commands that real agents ran.

    python -m benchmarks.questions [--show] PROJECT...

Each is a git repository with the branch `entire/checkpoints/v1`, which holds Claude Code's
transcripts. Every shell command in them, a subagent's too, is judged in a clone of the project and
never run. The clone has an ignored file that is too large for a save point.

A transcript does not hold the state of the machine. So nothing exists outside the clone, the guard
is told of nothing that a session made, and a pushed branch would drop one commit, the user's.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.real_sessions import Corpus
from benchmarks.timing import report, run, scratch
from gitsentry.guard.risk import command_risk
from gitsentry.ops.checkpoint import save
from gitsentry.project import Project


class Command(NamedTuple):
    text: str
    cwd: str
    branch: str
    start: str  # the folder that its session started in


def commands(corpus: Corpus) -> Iterator[Command]:
    seen = set()
    for session in corpus.transcripts:
        start = ""
        for line in (line for line in corpus.lines(session) if b'"Bash"' in line):
            try:
                entry = json.loads(line)
                blocks = (entry.get("message") or entry["data"]["message"]["message"])["content"]
                start = start or entry["cwd"]
            except (ValueError, KeyError):
                continue  # another agent's format
            for block in blocks if isinstance(blocks, list) else ():
                if block.get("name") == "Bash" and block["id"] not in seen:
                    seen.add(block["id"])
                    text = block["input"].get("command", "")
                    yield Command(text, entry["cwd"], entry.get("gitBranch") or "HEAD", start)


def clone(source: Path, root: Path) -> Project:
    run("git", "clone", "-q", source, root, cwd=root.parent)
    (root / ".git/info/exclude").write_text("/recording.mov\n")
    with (root / "recording.mov").open("wb") as file:
        file.truncate(1 << 30)
    save(project := Project.open(str(root)))
    return project


def as_pushed(root: Path, branch: str) -> None:
    """The branch is checked out, and its remote side has a commit that it lacks."""
    old = run("git", "commit-tree", "-p", "HEAD", "-m", "Old", "HEAD^{tree}", cwd=root).strip()
    run("git", "checkout", "-qB", branch, cwd=root, ok=(0, 128))
    run("git", "update-ref", f"refs/remotes/origin/{branch}", old, cwd=root, ok=(0, 128))


def moved(text: str, start: str, root: Path) -> str:
    """With the paths of the clone and of the scratch home in place of the session's own."""
    home = re.match(r"/(Users|home)/[^/]+|", start)
    places = {start: str(root)} | ({home[0]: str(Path.home())} if home and home[0] else {})
    pattern = "|".join(map(re.escape, places))
    return re.sub(rf"({pattern})(?![\w-])", lambda found: places[found[1]], text)


def measure(source: Path, *, show: bool) -> tuple[int, int]:
    root = Path.home() / f"project-{len(list(Path.home().iterdir()))}"
    project, total, asked = clone(source, root), 0, 0
    for command in commands(Corpus.read(source)):
        if re.search(r"\bpush\b.*--force", command.text) and command.branch != "HEAD":
            as_pushed(root, command.branch)
        text, cwd = (moved(each, command.start, root) for each in command[:2])
        risk = command_risk(project, text, cwd=cwd)
        total += 1
        if risk.action in ("ask", "deny"):
            asked += 1
            if show:
                print(f"{risk.action}: {risk.reasons[0]}\n  {text[:300]!r}", file=sys.stderr)
    return asked, total


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print each question")
    options = parser.parse_args(argv)
    with scratch():
        counts = {str(p): measure(p.resolve(), show=options.show) for p in options.projects}
    counts["all"] = sum(a for a, _ in counts.values()), sum(t for _, t in counts.values())
    for name, (asked, total) in counts.items():
        report(f"Questions, {name}", f"{asked} of {total:,} ({asked / total:.2%})", "≤ 0.15%")


if __name__ == "__main__":
    main(sys.argv[1:])
