"""How often `locate` puts the right file first, and among the first five.

    python -m benchmarks.code_quality --issues FILE REPOSITORY...
    python -m benchmarks.code_quality --commits COUNT REPOSITORY...

FILE is SWE-bench as a JSON array of {"repo", "base_commit", "problem_statement", "golden_patch"};
a repository is matched by its folder's name. With --commits, the subject of each recent commit
that modifies one to three source files is the task. Either way the index sees only the files and
history from before the change. The repositories keep their index, so a second run is quick.
"""

import argparse
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import report
from gitsentry.code.files import File, Listing
from gitsentry.code.index import Index
from gitsentry.code.languages import language_of
from gitsentry.code.locate import locate
from gitsentry.code.skipping import role, skipped_by_path
from gitsentry.code.store import store_at
from gitsentry.git.process import nul_split
from gitsentry.project import Project


class Case(NamedTuple):
    base: str
    text: str
    answers: set[str]


def issues(file: Path, name: str) -> Iterator[Case]:
    for issue in json.loads(file.read_text("utf-8")):
        if issue["repo"].endswith(f"/{name}"):
            changed = re.findall(r"^diff --git a/(\S+)", issue["golden_patch"], re.MULTILINE)
            yield Case(issue["base_commit"], issue["problem_statement"], set(changed))


def subjects(project: Project, count: int) -> list[Case]:
    options = ("--no-merges", "--name-only", "--diff-filter=M", "--format=%x01%P %s")
    cases = []
    for commit in project.repo.text("log", f"-{count * 10}", *options).split("\x01")[1:]:
        header, *paths = commit.split("\n")
        parent, _, subject = header.partition(" ")
        sources = {path for path in paths if role(path) == "source" and not skipped_by_path(path)}
        if 1 <= len(sources) <= 3 and len(subject.split()) >= 3:
            cases.append(Case(parent, subject, sources))
    return cases[:count]


def index_at(project: Project, commit: str) -> Index:
    """As if `commit` were checked out."""
    files = []
    for entry in nul_split(project.repo.run("ls-tree", "-rz", commit)):
        header, _, path = entry.partition("\t")
        mode, _, blob = header.split()
        if mode.startswith("100") and not skipped_by_path(path):
            files.append(File(path, f"{blob} {language_of(path)}", False))
    return Index(project.repo, store_at(project.home), Listing(commit, files, {}), building=True)


def outcomes(project: Project, cases: Iterable[Case], titles: bool) -> list[tuple[bool, bool]]:
    found = []
    for case in cases:
        text = case.text.partition("\n")[0] if titles else case.text
        right = [hit.path in case.answers for hit in locate(index_at(project, case.base), text, 5)]
        found.append((any(right[:1]), any(right)))
    return found


def show(name: str, found: list[tuple[bool, bool]], target: str = "") -> None:
    first, five = (100 * sum(column) / len(found) for column in zip(*found, strict=True))
    report(
        f"right file first / in five, {name} ({len(found)})", f"{first:.1f} / {five:.1f}", target
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--issues", type=Path)
    source.add_argument("--commits", type=int)
    parser.add_argument("--titles", action="store_true", help="give only each issue's first line")
    options = parser.parse_args()
    together = []
    for folder in options.repositories:
        project, name = Project.open(str(folder)), folder.resolve().name
        cases = (
            issues(options.issues, name) if options.issues else subjects(project, options.commits)
        )
        show(name, found := outcomes(project, cases, options.titles))
        together += found
    show("all", together, "≥ 55 / ≥ 82 on Lite" if options.issues and not options.titles else "")


if __name__ == "__main__":
    main()
