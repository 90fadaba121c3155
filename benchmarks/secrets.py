"""Secret scanning against kingfisher: accuracy, false alarms, speed, and hostile input.

python -m benchmarks.secrets [accuracy] [staged] [folder] [limits] [--source FOLDER] [--seed N]

FOLDER is third-party source. By default it is 50 MB of this environment's Python packages.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.secrets_corpus import Maker, corpus
from benchmarks.timing import make_repository, peer, race, report, report_ratio, run, scratch

MB = 1 << 20
PARTS = ("accuracy", "staged", "folder", "limits")


def ours(*args: object, cwd: Path) -> list[str]:
    """The path of each finding."""
    output = run("git", "sentry", "scan", "--json", *args, cwd=cwd, ok=(0, 1))
    return [finding["path"] for finding in json.loads(output)]


def kingfisher(*args: object, cwd: Path) -> list[str]:
    options = ("--no-validate", "--no-update-check", "--no-dedup", "--quiet", "--format", "jsonl")
    output = run(peer("kingfisher"), "scan", *args, *options, cwd=cwd, ok=(0, 200))
    lines = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    return [
        os.path.relpath(cwd / line["finding"]["path"], cwd) for line in lines if "finding" in line
    ]


def accuracy(folder: Path, seed: int) -> None:
    cases = corpus(seed)
    for case in cases:
        (folder / case.path).parent.mkdir(parents=True)
        (folder / case.path).write_bytes(case.content)
    secret = {case.path for case in cases if case.secret}
    for name, scan, target in (("gitsentry", ours, "0.95, 0.92"), ("kingfisher", kingfisher, "")):
        flagged = set(scan(".", cwd=folder))
        right = len(flagged & secret)
        figure = f"{right / len(flagged):.3f}, {2 * right / (len(flagged) + len(secret)):.3f}"
        report(f"Precision and F1 of {name}", f"{figure} ({len(flagged ^ secret)} errors)", target)


def staged(folder: Path) -> None:
    for file in make_repository(folder, 200)[::40]:
        file.write_text(file.read_text() + 'def login(password):\n    return {"token": password}\n')
    run("git", "add", "-A", cwd=folder)
    rivals: dict[str, Callable[[], object]] = {
        "ours": lambda: ours("--staged", cwd=folder),
        "theirs": lambda: kingfisher(".", "--staged", cwd=folder),
    }
    taken = race(rivals, rounds=9)
    report_ratio("`scan --staged`, 5 files", taken["ours"], taken["theirs"], "kingfisher", "0.15")


def third_party(folder: Path, source: Path | None, seed: int) -> None:
    if source:
        files = [path for path in source.rglob("*") if path.is_file() and not path.is_symlink()]
    else:
        source = Path(sysconfig.get_path("purelib"))
        files = list(source.rglob("*.py"))
    files.sort()
    random.Random(seed).shuffle(files)
    size = 0
    for file in files:
        if size < 50 * MB:
            (folder / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            size += Path(shutil.copy(file, folder / file.relative_to(source))).stat().st_size
    what = f"{size / MB:.0f} MB of third-party source"
    counts = f"{len(ours('.', cwd=folder))} (kingfisher: {len(kingfisher('.', cwd=folder))})"
    report(f"Alarms in {what}", counts, "2 false ones")
    rivals: dict[str, Callable[[], object]] = {
        "ours": lambda: ours(".", cwd=folder),
        "theirs": lambda: kingfisher(".", cwd=folder),
    }
    taken = race(rivals, rounds=3)
    report_ratio(f"`scan` of {what}", taken["ours"], taken["theirs"], "kingfisher", "0.5")


def limits(folder: Path) -> None:
    """Each input at a fifth of its size too: linear time shows as a ratio of 5 or less."""
    maker = Maker(0)
    code = Path(argparse.__file__).read_text()
    inputs: dict[str, tuple[int, Callable[[], str]]] = {
        "500 MB file": (500, lambda: code),
        "10 MB line": (10, lambda: code.replace("\n", " ")),
        "10 MB of tokens": (10, lambda: f"{maker.token()} "),
        "10 MB of allowed tokens": (10, lambda: f"{maker.token()} # gitsentry" + ":allow\n"),
        "10 MB of stand-ins": (10, lambda: f'password="your-{maker.run(8)}-here" '),
        "10 MB of one keyword": (10, lambda: "password="),
    }
    for name, (megabytes, unit) in inputs.items():
        block = bytearray()
        while len(block) < MB:
            block += unit().encode()
        seconds = []
        for count in (megabytes // 5, megabytes):
            with open(folder / "input.txt", "wb") as file:
                file.writelines([block[:MB]] * count)
            start = time.perf_counter()
            argv = ["git-sentry", "scan", "input.txt"]
            child = subprocess.Popen(argv, cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            assert child.returncode in (0, 1)
            seconds.append(time.perf_counter() - start)
        figure = f"{seconds[1]:.1f} s (x{seconds[1] / seconds[0]:.1f}), {usage.ru_maxrss >> 10} MB"
        report(f"`scan` of a {name}".replace("a 10 MB of", "10 MB of"), figure, "linear, 300 MB")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--source", type=lambda path: Path(path).resolve())
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args(argv)
    work: dict[str, Callable[[Path], None]] = {
        "accuracy": lambda folder: accuracy(folder, given.seed),
        "staged": staged,
        "folder": lambda folder: third_party(folder, given.source, given.seed),
        "limits": limits,
    }
    with scratch() as root:
        for part in given.parts or PARTS:
            (root / part).mkdir()
            work[part](root / part)


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
