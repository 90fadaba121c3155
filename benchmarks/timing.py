"""What the benchmarks share: a sealed scratch folder, and timing of rivals in turns."""

import itertools
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = [ROOT / ".tools" / folder for folder in ("node_modules/.bin", "conda/bin", "peers/bin")]
_counter = itertools.count()


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder, with HOME inside it and the peers on the PATH."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in before:
            if name.startswith(
                ("GIT_", "GITSENTRY_", "CLAUDE", "XDG_", "PYTHONDONTWRITE", "NODE_")
            ):
                del os.environ[name]
        home = Path(folder, "home")
        home.mkdir()
        (home / ".gitconfig").write_text(
            "[user]\nname = Bench\nemail = bench@example.invalid\n[init]\ndefaultBranch = main\n"
            "[gc]\nauto = 0\n"
        )
        folders = [Path(sys.executable).parent, *TOOLS[::2], before["PATH"], TOOLS[1]]
        os.environ.update(HOME=str(home), PATH=os.pathsep.join(map(str, folders)), DO_NOT_TRACK="1")
        os.environ["GITSENTRY_RESIDENT"] = "0"  # `resident` measures with it
        try:
            yield Path(folder).resolve()
        finally:
            os.environ.clear()
            os.environ.update(before)


def peer(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is missing: run benchmarks/install-peers")


def run(*argv: object, cwd: Path, input: str = "", ok: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(
        list(map(str, argv)), cwd=cwd, input=input, capture_output=True, text=True
    )
    if done.returncode not in ok:
        sys.exit(f"{argv} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def make_repository(path: Path, files: int, seed: int = 0) -> list[Path]:
    """A repository with one commit of small source files, 25 to a folder."""
    rng = random.Random(seed)
    paths = [path / f"pkg{n // 1000}/mod{n // 25 % 40}/file{n}.py" for n in range(files)]
    for file in paths:
        file.parent.mkdir(parents=True, exist_ok=True)
        lines = (f"def f{rng.getrandbits(24)}(x):\n    return x + {n}\n" for n in range(20))
        file.write_text("".join(lines))
    for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"], ["repack", "-adq"]):
        run("git", *args, cwd=path)
    return paths


def edit(files: list[Path], count: int = 3) -> None:
    number = next(_counter)
    for file in random.Random(number).sample(files, count):
        with file.open("a") as out:
            out.write(f"value_{number} = {number}\n")


def race(
    rivals: dict[str, Callable[[], object]],
    rounds: int = 15,
    before: Callable[[str], object] = lambda name: None,
) -> dict[str, float]:
    """Median milliseconds. Rivals take turns, so that load falls on all of them alike."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds + 1):
        for name, work in rivals.items():
            before(name)
            start = time.perf_counter()
            work()
            times[name].append((time.perf_counter() - start) * 1000)
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def report(what: str, figure: str, target: str = "") -> None:
    """One row of a Markdown table, as docs/performance.md holds them."""
    print(f"| {what} | {figure} | {target} |", flush=True)


def report_ratio(what: str, ours: float, theirs: float, rival: str, target: str = "") -> None:
    report(what, f"{ours / theirs:.2f} of {rival} ({ours:.0f} ms against {theirs:.0f})", target)
