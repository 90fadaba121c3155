"""How long a record takes from one machine to another over NATS, and what waiting costs.

python -m benchmarks.mesh [RECORDS]
"""

import os
import statistics
import sys
import time
from pathlib import Path

from benchmarks.sync import Writer
from benchmarks.timing import make_repository, report, run, scratch
from gitsentry.memory.recall import search
from gitsentry.ops import sync
from gitsentry.project import Project, residence
from gitsentry.sync.keys import Key
from tests.residents import ensure, until
from tests.sandbox import tool
from tests.sync.nats_server import Nats

ROUNDS = 10
IDLE_SECONDS = 10


def travel(source: Path, target: Project, word: str) -> float:
    """From the end of `remember` on one side until a search on the other has it."""
    run("git", "sentry", "remember", f"The queue is called {word}", cwd=source)
    began = time.perf_counter()
    until(lambda: any(word in r.text for r in target.catalog.find(limit=5)), 120)
    assert word in str(search(target, word))
    return time.perf_counter() - began


def cpu_seconds(resident: int) -> float:
    """Of the resident's children, which are its live syncs. Linux only."""
    children = Path(f"/proc/{resident}/task/{resident}/children").read_text().split()
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in children]
    assert stats
    return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


def main(records: int = 2000) -> None:
    with scratch() as top, Nats(tool("nats-server"), top / "nats") as server:
        os.environ |= {"GITSENTRY_SYNC_KEY": Key().secret, "GITSENTRY_MAINTENANCE_AUTO": "false"}
        os.environ.pop("GITSENTRY_RESIDENT", None)
        make_repository(top / "a", 10)
        run("git", "clone", "-q", "a", "b", cwd=top)
        Writer().add(top / "a", records)
        projects = [Project.open(str(top / name)) for name in "ab"]
        try:
            for project in projects:
                sync.init(project, server.url)
            residents = [ensure(project) for project in projects]
            travel(top / "a", projects[1], "warming")
            took = [travel(top / "a", projects[1], f"zeta{n}") for n in range(ROUNDS)]
            time.sleep(3)
            before = sum(map(cpu_seconds, residents))
            time.sleep(IDLE_SECONDS)
            idle = sum(map(cpu_seconds, residents)) - before
        finally:
            for project in projects:
                residence.stop(project)
    figure = f"median {statistics.median(took):.2f} s, slowest of {ROUNDS} {max(took):.2f} s"
    report(f"NATS: a new record on {records:,} is found on another machine", figure, "≤ 2 s")
    report(f"NATS: CPU of two live syncs in {IDLE_SECONDS} idle seconds", f"{idle:.2f} s", "0")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
