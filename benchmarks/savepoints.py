"""Save points, beside plain git and jj."""

import argparse
import os
import shutil
import time
from pathlib import Path

from benchmarks.timing import edit, make_repository, peer, race, report, report_ratio, run, scratch
from gitsentry.project import Project
from gitsentry.savepoints.checkpoint import checkpoint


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
        if options.points:
            age(folder / "aged", options.points)


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
