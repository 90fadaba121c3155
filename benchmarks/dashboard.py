"""Paging the dashboard's timeline on a large brain, against a small one."""

import argparse
import os
import random
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.timing import make_repository, race, report, report_ratio, run, scratch
from gitsentry.base import clock
from gitsentry.brain.record import Record
from gitsentry.project import Project
from tests.dashboard.served import Server, chromium

SMALL = 1000
_SHARES = {"savepoint": 70, "risk": 12, "block": 4, "restore": 2, "override": 1, "note": 11}
# From the click until the frame that shows the next page.
_TURN_PAGE = """async () => {
  const began = performance.now();
  const drawn = new Promise((done) =>
    new MutationObserver(done).observe(document.querySelector(".rows"), { childList: true }));
  document.querySelector("[data-key=on]").click();
  await drawn;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - began;
}"""


def fill(folder: Path, size: int) -> Path:
    make_repository(folder, 1000)
    run("git-sentry", "checkpoint", cwd=folder)
    rng, start = random.Random(0), time.time() - size * 600
    words = [f"{rng.getrandbits(20):x}" for _ in range(5000)]
    kinds = rng.choices(list(_SHARES), list(_SHARES.values()), k=size)
    project = Project.open(str(folder))
    project.ledger.extend(
        Record(kind, text, time=clock.iso(start + n * 600), session=f"s{n // 50}")
        for n, kind in enumerate(kinds)
        for text in [" ".join(rng.choices(words, k=14))]
    )
    project.ledger.fold()
    project.catalog.refresh()
    return folder


def every_page(server: Server) -> Iterator[float]:
    """The milliseconds of each, from the newest to the oldest."""
    before = ""
    while True:
        began = time.perf_counter()
        before = server.ask("timeline", before=before)["next"]
        yield (time.perf_counter() - began) * 1000
        if not before:
            return


def spread(times: list[float]) -> str:
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return f"median {median:.0f} ms, p95 {p95:.0f} ms, slowest {max(times):.0f} ms"


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    size = parser.parse_args(argv).records
    browser = shutil.which("chromium") or sys.exit("chromium is missing")
    with scratch() as folder:
        os.environ["GITSENTRY_MAINTENANCE_AUTO"] = "false"
        folders = fill(folder / "small", SMALL), fill(folder / "large", size)
        with closing(Server(folders[0])) as small, closing(Server(folders[1])) as large:
            for name in ("timeline", "summary", "pulse", "memory"):
                taken = race({"small": partial(small.ask, name), "large": partial(large.ask, name)})
                what = f"Dashboard `{name}`, {size:,} records"
                report_ratio(what, taken["large"], taken["small"], f"{SMALL:,} records", "≤ 2")
            times = list(every_page(large))
            report(f"All {len(times):,} pages of the timeline", spread(times), "p95 ≤ 100 ms")

            with ThreadPoolExecutor() as pool:
                checking, pages = pool.submit(large.ask, "checks"), every_page(large)
                times = [next(pages), next(pages)]
                while not checking.done() and (taken_next := next(pages, None)):
                    times.append(taken_next)
                    time.sleep(0.05)
            report("A page while the chain is being verified", spread(times))

            with chromium(browser) as running:
                page = running.new_page()
                began = time.perf_counter()
                page.goto(large.url)
                page.wait_for_selector(".row")
                report("First rows in Chromium", f"{(time.perf_counter() - began) * 1000:.0f} ms")
                times = [page.evaluate(_TURN_PAGE) for _ in range(min(100, size // 100))]
                report("Turning a page in Chromium", spread(times), "p95 ≤ 200 ms")

        began = time.perf_counter()
        run("git-sentry", "dashboard", "--export", file := folder / "out.html", cwd=folders[1])
        megabytes = file.stat().st_size / 1e6
        report("`dashboard --export`", f"{time.perf_counter() - began:.1f} s, {megabytes:.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
