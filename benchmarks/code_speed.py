"""The code map's speed: a first index against codegraph, warm `locate`, and growth with size.

    python -m benchmarks.code_speed first REPOSITORY...
    python -m benchmarks.code_speed warm [--issues FILE] REPOSITORY...
    python -m benchmarks.code_speed growth

`warm` fills a clone of the first repository up to 5,000 files from the others. Its tasks are that
repository's commit subjects, and the issues in FILE (see code_quality.py).
"""

import argparse
import os
import shutil
import statistics
import sys
import time
from pathlib import Path

from benchmarks.code_quality import issues
from benchmarks.timing import make_repository, peer, race, report, report_ratio, run, scratch
from gitsentry.code.index import current
from gitsentry.ops.code_map import locate
from gitsentry.project import Project

FILES = 5000
_QUIET_PEER = {
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
}
# Prints the seconds of a first and of a warm `locate`, and the peak memory in kilobytes.
_MEASURE = """
import resource, time
from gitsentry.ops.code_map import locate
from gitsentry.project import Project
times = []
for _ in range(10):
    start = time.perf_counter()
    locate(Project.open(), "file7 returns the wrong x")
    times.append(time.perf_counter() - start)
print(times[0], sorted(times)[4], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def clone(source: Path, folder: Path) -> Path:
    run("git", "clone", "-qs", source, source.name, cwd=folder)
    return folder / source.name


def first(source: Path, folder: Path, rounds: int) -> None:
    root = clone(source, folder)
    os.environ.update(_QUIET_PEER)
    os.environ.pop("NODE_EXTRA_CA_CERTS", None)

    def forget(_: str) -> None:
        for index in (".git/sentry", ".codegraph"):
            shutil.rmtree(root / index, ignore_errors=True)

    rivals = {
        "ours": lambda: run("git", "sentry", "symbol", "main", cwd=root),
        "theirs": lambda: run(peer("codegraph"), "init", cwd=root),
    }
    times = race(rivals, rounds, forget)
    what = f"first index and `symbol`, {source.name}"
    report_ratio(what, times["ours"], times["theirs"], "codegraph init", "≤ 0.5")


def warm(sources: list[Path], folder: Path, file: Path | None) -> None:
    root = clone(sources[0], folder)
    tasks = {
        "one line": run("git", "log", "-100", "--no-merges", "--format=%s", cwd=root).splitlines()
    }
    if file:
        tasks["a whole issue"] = [case.text for case in issues(file, root.name)]
    project = Project.open(str(root))
    room = FILES - len(current(project).files)
    for source in sources[1:]:
        for found in current(Project.open(str(source))).files[:room]:
            target = root / "more" / source.name / found.path
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.name != ".gitattributes":  # its settings are for its own repository
                shutil.copyfile(source / found.path, target)
            room -= 1
    time.sleep(1)  # git rereads files that are as new as its index
    run("git", "add", "-Af", cwd=root)
    run("git", "commit", "-qm", "Add more", "--allow-empty", cwd=root)
    locate(project, "warm up")
    for kind, texts in tasks.items():
        times = []
        for text in texts:
            start = time.perf_counter()
            locate(project, text)
            times.append((time.perf_counter() - start) * 1000)
        p95, median = statistics.quantiles(times, n=20)[-1], statistics.median(times)
        figure = f"{p95:.0f} ms (median {median:.0f})"
        report(f"warm `locate` p95, {len(current(project).files):,} files, {kind}", figure, "≤ 50")


def growth(folder: Path) -> None:
    rows = []
    for count in (FILES, 10 * FILES):
        make_repository(root := folder / str(count), count)
        rows.append(map(float, run(sys.executable, "-c", _MEASURE, cwd=root).split()))
    units = {"first `locate`, s": 1, "warm `locate`, ms": 1000, "memory, MB": 1 / 1024}
    for (what, scale), small, large in zip(units.items(), *rows, strict=True):
        figure = f"{large / small:.1f} times ({small * scale:.0f} to {large * scale:.0f})"
        report(f"from 5,000 to 50,000 small files: {what}", figure, "≤ 10")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["first", "warm", "growth"])
    parser.add_argument("repositories", nargs="*", type=lambda name: Path(name).resolve())
    parser.add_argument("--issues", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_intermixed_args()
    with scratch() as folder:
        if options.what == "growth":
            growth(folder)
        elif options.what == "warm":
            warm(options.repositories, folder, options.issues)
        else:
            for source in options.repositories:
                first(source, folder, options.rounds)


if __name__ == "__main__":
    main()
