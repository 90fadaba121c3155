"""The team index on a PostgreSQL server of its own: quality against the local index, and speed.

    python -m benchmarks.team [FILE...] [--records 100000] [--clients 8]

The files are those of `recall_quality`, and the records those of `recall_speed`. Each client is a
process that asks its next query as soon as it has an answer.
"""

import argparse
import os
import shutil
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.recall_quality import corpora, imported, scratch_with_model, shares
from benchmarks.recall_speed import filled, latencies, percentiles
from benchmarks.timing import TOOLS, peer, report, run
from gitsentry import Brain
from tests.memory.team.postgres import Postgres


def publish(folder: Path, url: str) -> None:
    run("git", "sentry", "team", "connect", url, cwd=folder)
    run("git", "sentry", "team", "publish", "--yes", "--name", folder.name, cwd=folder)


def quality(scratch: Path, server: Postgres, file: Path) -> None:
    local, team = list[float](), list[float]()
    for number, corpus in enumerate(corpora(file)):
        imported(folder := scratch / f"{file.stem}-{number}", corpus["docs"]).close()
        publish(folder, server.new_database())
        with Brain.open(folder) as brain:
            local += shares(corpus, brain.recall)
            team += shares(corpus, partial(brain.recall, team=True))
    figure = f"{statistics.mean(team):.1f}, local {statistics.mean(local):.1f}"
    report(f"team recall@10, {file.stem}", figure, "within 2 points")


def client(folder: Path, seed: int) -> list[float]:
    with Brain.open(folder) as brain:
        return latencies(partial(brain.recall, team=True), 60, seed)


def speed(folder: Path, server: Postgres, records: int, clients: int) -> None:
    filled(folder, records)
    start = time.perf_counter()
    publish(folder, server.new_database())
    report(f"publishing {records:,} records", f"{time.perf_counter() - start:.0f} s")
    for count in sorted({1, clients}):
        with ProcessPoolExecutor(count, get_context("spawn")) as pool:
            each = pool.map(partial(client, folder), range(10 * count, 11 * count))
            taken = [milliseconds for found in each for milliseconds in found]
        report(f"team recall, {records:,} records, {count} at once", percentiles(taken))


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--records", type=int, default=100_000, help="0 skips the timing")
    parser.add_argument("--clients", type=int, default=8)
    options = parser.parse_args(argv)
    settings = "shared_buffers = 512MB\n"
    # The system's own server may lack pgvector.
    initdb = shutil.which("initdb", path=os.pathsep.join(map(str, TOOLS))) or peer("initdb")
    with scratch_with_model() as scratch, Postgres(initdb, settings) as server:
        for file in options.files:
            quality(scratch, server, file)
        if options.records:
            speed(scratch / "many", server, options.records, options.clients)


if __name__ == "__main__":
    main(sys.argv[1:])
