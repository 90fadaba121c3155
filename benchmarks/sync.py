"""Sync against restic on one change, and memory as the brain grows tenfold.

python -m benchmarks.sync [RECORDS]
"""

import os
import random
import re
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import make_repository, peer, race, report, report_ratio, run, scratch
from gitsentry.brain.record import Record
from gitsentry.project import Project
from gitsentry.sync.keys import Key

CHANGE = 100
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Writer:
    """Records of 10 to 40 English words, shuffled so that they compress no better than prose."""

    def __init__(self) -> None:
        manual = Path(sysconfig.get_path("stdlib"), "pydoc_data", "topics.py").read_text("utf-8")
        self._words = re.findall(r"(?<= )[A-Za-z]+(?= )", manual)
        self._rng = random.Random(0)

    def add(self, repository: Path, count: int) -> None:
        ledger = Project.open(str(repository)).ledger
        for start in range(0, count, 5000):
            ledger.extend(self._record() for _ in range(min(5000, count - start)))

    def _record(self) -> Record:
        rng = self._rng
        text = " ".join(rng.choices(self._words, k=rng.randint(10, 40)))
        file = f"pkg/mod{rng.randrange(40)}/file{rng.randrange(1000)}.py"
        return Record(rng.choice(["note", "decision", "incident"]), text, files=(file,))


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def peak_mb(repository: Path, *args: object) -> float:
    """A small process stands between, since a child's peak starts from its parent's."""
    peak = int(run(sys.executable, "-c", _PEAK, "git-sentry", *args, cwd=repository))
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def brain(root: Path, records: int, writer: Writer) -> tuple[Path, Path, dict[str, float]]:
    first, second, remote = (root / f"{name}-{records}" for name in ("first", "second", "remote"))
    make_repository(first, 10)
    run("git", "clone", "-q", first, second, cwd=root)
    writer.add(first, records)
    peaks = {"first upload": peak_mb(first, "sync", "init", remote)}
    peaks["first download"] = peak_mb(second, "sync", "init", remote)
    writer.add(first, CHANGE)
    peaks[f"{CHANGE} new records"] = peak_mb(first, "sync")
    return first, remote, peaks


def main(argv: list[str]) -> None:
    records = int(argv[0]) if argv else 50_000
    with scratch() as root:
        os.environ.update(
            GITSENTRY_SYNC_KEY=Key().secret,
            GITSENTRY_MAINTENANCE_AUTO="false",
            PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
            RESTIC_PASSWORD=os.urandom(16).hex(),
            RESTIC_REPOSITORY=str(root / "restic"),
        )
        writer = Writer()
        *_, small = brain(root, records // 10, writer)
        repository, remote, large = brain(root, records, writer)

        restic, store = peer("restic"), repository / ".git/sentry/store.git"
        backup = (restic, "backup", "-q", store, repository / ".git/sentry/journal.jsonl")
        run(restic, "init", cwd=root)
        run(*backup, cwd=root)
        sizes: dict[str, list[int]] = {"restic": [], "sync": []}
        rivals: dict[str, Callable[[], object]] = {
            "restic": lambda: run(*backup, cwd=root),
            "sync": lambda: run("git", "sentry", "sync", cwd=repository),
        }

        def before(name: str, fold: bool = False) -> None:
            if name == "restic":  # it goes first, and sync then sends the same change
                writer.add(repository, CHANGE)
                if fold:
                    Project.open(str(repository)).ledger.fold()
            sizes[name].append(size(remote if name == "sync" else root / "restic"))

        fresh = race(rivals, rounds=7, before=before)
        folded = race(rivals, rounds=7, before=lambda name: before(name, fold=True))
        ours, theirs = (max(map(int.__sub__, s[1:], s)) for s in (sizes["sync"], sizes["restic"]))
        what = f"Sync {CHANGE} new records on {records:,}"
        report(f"{what}: upload", f"{ours / 1000:.1f} KB (restic: {theirs / 1000:.1f})", "≤ 20 KB")
        for case, times in (("time", fresh), ("time, once folded onto the branch", folded)):
            report_ratio(f"{what}: {case}", times["sync"], times["restic"], "restic", "≤ 0.5")
        for name in large:
            report(
                f"Sync, peak memory, {name}",
                f"{small[name]:.0f} MB at {records // 10:,}, {large[name]:.0f} MB at {records:,}",
                "flat",
            )


if __name__ == "__main__":
    main(sys.argv[1:])
