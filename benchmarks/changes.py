"""How right `blame` and `revert` are on seeded histories, and how fast `blame` is on a real one.

python -m benchmarks.changes [--histories N] [--seed N] [--code FOLDER PATTERN] [--real CLONE]

The histories' code comes from Python's standard library, or from the files in FOLDER that match
PATTERN. CLONE is any repository with over 1,000 commits; git-ai's own has its notes too.
"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

from benchmarks.timing import race, report, run, scratch
from gitsentry.changes import commits, gitai
from gitsentry.changes.blobs import Blobs
from gitsentry.changes.claims import MAX_ADDED, record_of
from gitsentry.changes.lines import hunks
from gitsentry.changes.model import Step
from gitsentry.project import Project
from tests.changes.histories import STANDARD_LIBRARY, Diverged, History
from tests.changes.reverts import disagreements

SESSIONS = 1000


def accuracy(seeds: range, code: tuple[str, str]) -> None:
    total: Counter[object] = Counter()
    for seed in seeds:
        with scratch() as folder:
            os.environ["GITSENTRY_MAINTENANCE_AUTO"] = "false"
            history = History(folder, seed, code)
            try:
                history.play(6)
                found = history.score()
            except Diverged:
                total["discarded"] += 1
                continue
        total += found + history.done
        for mistake in (key for key in found if isinstance(key, tuple)):
            print(seed, *map(repr, mistake), file=sys.stderr)
    print({name: n for name, n in total.items() if isinstance(name, str)}, file=sys.stderr)
    lines = total["lines"]
    about = f"{lines:,} lines, {total['by agents'] / lines:.0%} by agents"
    report(f"Lines with the right author ({about})", f"{total['right'] / lines:.2%}", "≥ 99%")
    report("Lines wrongly credited to an agent", f"{total['wrong'] / lines:.3%}", "≤ 0.1%")


def reverts(seeds: range) -> None:
    total: Counter[str] = Counter()
    for seed in seeds:
        with scratch() as folder:
            os.environ["GITSENTRY_MAINTENANCE_AUTO"] = "false"
            total += disagreements(folder, seed)
    figure = f"{total['agreed']} of {total['agreed'] + total['disagreed']}"
    report(f"`revert` agrees with `git revert` ({total['conflicts']} conflicts)", figure, "all")


def notes(source: Path) -> None:
    with scratch() as folder:
        run("git", "clone", "-q", "--shared", "--no-checkout", source, "repo", cwd=folder)
        repo = Project.open(str(folder / "repo")).repo
        if not run("git", "for-each-ref", gitai.REF, cwd=source):
            return
        repo.run("fetch", "-q", "origin", f"{gitai.REF}:{gitai.REF}")
        blobs = [row.split()[0] for row in repo.text("notes", "--ref=ai", "list").splitlines()]
        read = lines = 0
        for content in repo.objects(blobs):
            try:
                note = gitai.parse(content.decode("utf-8", "surrogateescape"))
            except ValueError as error:
                print(error, content[:200], file=sys.stderr)
                continue
            read += 1
            lines += sum(len(span) for spans in note.values() for span, _ in spans)
        report(f"git-ai notes read ({lines:,} agent lines)", f"{read:,} of {len(blobs):,}", "all")


def claim_history(project: Project, squashed: bool) -> Counter[str]:
    """As if a session of its own had written each of the last commits. Returns claims by file."""
    repo = project.repo
    ids = repo.text("rev-list", "--reverse", "--no-merges", f"-{SESSIONS}", "HEAD").split()
    known = list(commits.read(repo, ids).values())
    records = []
    for commit, files in zip(known, commits.files_of(repo, known), strict=True):
        step = Step(f"session-{commit.id[:8]}", "claude", "model", change=commit.id[:12])
        blobs = Blobs(repo)
        blobs.load(blob for file in files for blob in (file.old_blob, file.new_blob))
        for file in files:
            old, new = blobs.text(file.old_blob), blobs.text(file.new_blob)
            if old is None or not new or len(new) > MAX_ADDED:
                continue
            found = hunks(old, new)
            facts = {"blob": file.new_blob, "base": file.old_blob, "was": file.was}
            facts |= {"identity": commit.identity, "time": commit.time}
            if squashed:  # nothing but the lines tells which commit it became
                facts |= {"blob": file.new_blob[::-1], "base": file.old_blob[::-1], "identity": ""}
            origins = {number: step for hunk in found for number in hunk.new}
            id = commit.id[::-1] if squashed else commit.id
            records.append(record_of(id, file.path, facts, new, found, origins))
    project.ledger.extend(records, clean=True)
    return Counter(record.key for record in records if (Path(repo.root) / record.key).is_file())


def speed(source: Path, squashed: bool) -> None:
    with scratch() as folder:
        os.environ.update(GITSENTRY_MAINTENANCE_AUTO="false", GITSENTRY_RESIDENT="0")
        run("git", "clone", "-q", "--shared", "--no-checkout", source, "repo", cwd=folder)
        root = folder / "repo"
        # A partial clone lacks its largest files.
        run("git", "checkout", "HEAD", "--", ".", cwd=root, ok=(0, 1, 255))
        run("git", "sentry", "checkpoint", cwd=root)
        ranked = claim_history(Project.open(str(root)), squashed).most_common()
        for path, count in (ranked[0], ranked[len(ranked) // 10]):
            commands = {
                "ours": ("git", "sentry", "blame", "--json", path),
                "git": ("git", "blame", path),
                "start": ("git", "sentry", "--version"),
            }
            taken = race({n: lambda c=c: run(*c, cwd=root) for n, c in commands.items()}, rounds=7)
            ours, git, start = (taken[name] for name in commands)
            what = f"`blame`, a file with {count} sessions{', all squashed' if squashed else ''}"
            figure = (
                f"{ours / (2 * git + start):.2f} ({ours:.0f} ms; git {git:.0f}, start {start:.0f})"
            )
            report(what, figure, "≤ 1 of twice `git blame` plus start-up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--code", nargs=2, default=(STANDARD_LIBRARY, "*.py"))
    parser.add_argument("--real", type=Path)
    options = parser.parse_args()
    if seeds := range(options.seed, options.seed + options.histories):
        accuracy(seeds, tuple(options.code))
        reverts(seeds[: len(seeds) // 3 + 1])
    if options.real:
        notes(options.real.resolve())
        for squashed in (False, True):
            speed(options.real.resolve(), squashed)


if __name__ == "__main__":
    main()
