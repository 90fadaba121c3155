"""Save points and the git hooks, beside plain git, jj and kingfisher."""

import argparse
import itertools
import os
import random
import shutil
import time
from pathlib import Path

from benchmarks.timing import make_repository, peer, race, report, report_ratio, run, scratch
from gitsentry.project import Project
from gitsentry.savepoints.checkpoint import checkpoint

_counter = itertools.count()


def edit(files: list[Path], count: int = 3) -> None:
    number = next(_counter)
    for file in random.Random(number).sample(files, count):
        with file.open("a") as out:
            out.write(f"value_{number} = {number}\n")


def checkpoints(folder: Path, size: int) -> None:
    trees = {name: make_repository(folder / name, size) for name in ("ours", "git", "jj")}
    start = time.perf_counter()
    run("git", "sentry", "checkpoint", cwd=folder / "ours")
    report(f"First save point, {size:,} files", f"{time.perf_counter() - start:.1f} s")
    os.environ.update(JJ_USER="Bench", JJ_EMAIL="bench@example.invalid")
    jj = peer("jj")
    run(jj, "git", "init", "--colocate", cwd=folder / "jj")
    os.sync()
    times = race(
        {
            "ours": lambda: run("git", "sentry", "checkpoint", cwd=folder / "ours"),
            "git": lambda: run("sh", "-c", "git add -A && git commit -qm x", cwd=folder / "git"),
            "jj": lambda: run(jj, "status", cwd=folder / "jj"),
        },
        before=lambda name: edit(trees[name]),
    )
    what = f"`checkpoint`, 3 changed among {size:,} files"
    target = "≤ 1.0" if size == 50_000 else ""
    report_ratio(what, times["ours"], times["git"], "`git add -A && git commit`", target)
    report_ratio(what, times["ours"], times["jj"], "`jj status`")
    ours = folder / "ours"
    rivals = {"undo": lambda: run("git", "sentry", "undo", cwd=ours)}
    taken = race(rivals, rounds=5, before=lambda _: edit(trees["ours"]))
    report(f"`undo` of 3 files among {size:,}", f"{taken['undo']:.0f} ms")


def git_hooks(folder: Path) -> None:
    trees = {name: make_repository(folder / name, 1000) for name in ("hooked", "bare", "peer")}
    run("git", "sentry", "init", cwd=folder / "hooked")
    kingfisher = (peer("kingfisher"), "scan", ".", "--staged", "--no-validate", "--no-update-check")

    def stage(name: str) -> None:
        if name == "peer":
            run("git", "commit", "-qm", "x", "--allow-empty", cwd=folder / name)
        edit(trees[name], 5)
        run("git", "add", "-A", cwd=folder / name)

    def git(name: str, *args: str) -> str:
        return run("git", *args, cwd=folder / name)

    rivals = {
        name: lambda name=name: git(name, "commit", "-qm", "Edit") for name in ("hooked", "bare")
    }
    times = race(rivals | {"peer": lambda: run(*kingfisher, cwd=folder / "peer")}, 9, stage)
    added = times["hooked"] - times["bare"]
    what = "What all git hooks add to a 5-file commit"
    report_ratio(what, added, times["peer"], "kingfisher's staged scan", "≤ 0.3")

    for name in ("hooked", "bare"):
        git(name, "switch", "-qc", "topic")
        for file in trees[name][:20]:
            edit([file], 1)
            git(name, "commit", "-qam", "Step", "--no-verify")

    def advance(name: str) -> None:
        if name == "save":
            edit(trees["peer"])
            return
        git(name, "switch", "-q", "main")
        edit(trees[name][20:], 1)
        git(name, "commit", "-qam", "Ahead", "--no-verify")
        git(name, "switch", "-q", "topic")

    rivals = {
        name: lambda name=name: git(name, "rebase", "-q", "main") for name in ("hooked", "bare")
    }
    times = race(rivals | {"save": lambda: git("peer", "sentry", "checkpoint")}, 7, advance)
    allowed = 2 * times["bare"] + times["save"]
    rival = "twice its bare time plus one save point"
    report_ratio("A 20-commit rebase", times["hooked"], allowed, rival, "≤ 1.0")


def disk_used(folder: Path) -> float:
    """MB in blocks on disk, without files that are shared with the repository."""
    found = (path.lstat() for path in folder.rglob("*"))
    return sum(s.st_blocks * 512 for s in found if s.st_nlink == 1 or s.st_mode & 0o40000) / 1e6


def age(folder: Path, count: int) -> None:
    """Many save points, with upkeep running as it does by default."""
    trees = {name: make_repository(folder / name, 1000) for name in ("old", "new")}
    project = Project.open(str(folder / "old"))
    for number in range(1, count + 1):
        edit(trees["old"], 1)
        checkpoint(project, reason="tool")
        if number == 1000:
            used = disk_used(folder / "old/.git/sentry")
            report("Disk after 1,000 save points of small edits", f"{used:.1f} MB", "≤ 20 MB")
    run("git", "sentry", "maintain", cwd=folder / "old")
    for command in ("checkpoint", "checkpoints", "undo"):
        rivals = {n: lambda n=n, c=command: run("git", "sentry", c, cwd=folder / n) for n in trees}
        times = race(rivals, 9, lambda name: edit(trees[name]))
        what = f"`{command}` after {count:,} save points"
        report_ratio(what, times["old"], times["new"], "a new store")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="*", default=[1000, 50_000])
    parser.add_argument("--points", type=int, default=5000)
    options = parser.parse_args(argv)
    with scratch() as folder:
        for size in options.files:
            checkpoints(folder / "sized", size)
            shutil.rmtree(folder / "sized")
        git_hooks(folder / "hooks")
        if options.points:
            age(folder / "aged", options.points)


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
