"""Recall's speed and memory, on generated records with synthetic vectors and real queries.

    python -m benchmarks.recall_speed [--records 10000 100000 1000000]

Words follow Zipf's law and vectors form clusters. Each query is embedded by the real model.
GITSENTRY_MODEL_DIR names a folder that keeps the model between runs.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from pathlib import Path

import numpy as np

from benchmarks.recall_quality import scratch_with_model
from benchmarks.timing import race, report, report_ratio, run
from gitsentry import Brain
from gitsentry.base import clock
from gitsentry.brain.ledger import Ledger
from gitsentry.brain.record import Record
from gitsentry.memory.embedding import models
from gitsentry.memory.embedding.base import Embedder, Prefixes, Vectors
from gitsentry.memory.embedding.load import require_embedder
from gitsentry.memory.index.refresh import embed_some, refresh
from gitsentry.project import Project

P95_TARGETS = {10_000: "≤ 25 ms", 100_000: "≤ 60 ms"}
BARE = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy, onnxruntime, tokenizers
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options, providers=["CPUExecutionProvider"])
ids = tokenizers.Tokenizer.from_file(sys.argv[2]).compile().encode(sys.argv[3], padding=None).ids
row = numpy.array([ids])
session.run(None, {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0})
"""
# A child's peak includes its parent's size at the fork, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak / (1e6 if sys.platform == "darwin" else 1e3))
"""


class Prose:
    """Sentences over the model's own vocabulary, so that they cost it what real words do."""

    def __init__(self, tokenizer: str, seed: int) -> None:
        vocabulary = json.loads(Path(tokenizer).read_text("utf-8"))["model"]["vocab"]
        self._words = [word for word in vocabulary if word.isascii() and word.isalpha()][26:]
        self._odds = list(accumulate(1 / (rank + 2) for rank in range(len(self._words))))
        self.random = random.Random(seed)

    def sentence(self, shortest: int, longest: int) -> str:
        length = self.random.randint(shortest, longest)
        return " ".join(self.random.choices(self._words, cum_weights=self._odds, k=length))


class Synthetic(Embedder):
    def __init__(self, real: Embedder, topics: Sequence[str]) -> None:
        super().__init__(real.name, Prefixes())
        self._centres = np.concatenate(real.embed(topics))
        self._random = np.random.default_rng(0)

    def _encode(self, texts: Sequence[str], prefix: str, passages: int) -> list[Vectors]:
        centres = self._random.choice(self._centres, len(texts))
        return list((centres + self._random.standard_normal(centres.shape, "f4") * 0.05)[:, None])


def prose(seed: int) -> Prose:
    return Prose(model_files()[1], seed)


def model_files() -> list[str]:
    model = models.configured(Project.user_wide())
    assert model
    return [model.path(file) for file in model.files]


def records(count: int) -> Iterator[Record]:
    text = prose(seed=1)
    for n in range(count):
        kind = "incident" if n % 50 == 0 else text.random.choice(["note", "decision", "commit"])
        when = clock.iso(1.7e9 + n * 6e7 / count)
        yield Record(kind, text.sentence(10, 60), time=when, session=f"session-{n // 20}")


def filled(folder: Path, count: int) -> Project:
    folder.mkdir()
    run("git", "init", "-q", cwd=folder)
    os.environ["GITSENTRY_MAINTENANCE_AUTO"] = "false"
    project, source, text = Project.open(str(folder)), records(count), prose(seed=2)
    unscanned = Ledger(project.store, str, lambda: None)
    while unscanned.extend(islice(source, 20_000)):
        refresh(project)
    vectors = Synthetic(require_embedder(project), [text.sentence(5, 9) for _ in range(300)])
    while embed_some(project, vectors, 8192):
        pass
    return project


def latencies(
    recall: Callable[[str], object],
    count: int,
    seed: int = 3,
    timer: Callable[[], float] = time.perf_counter,
) -> list[float]:
    """Milliseconds, for queries of 3 to 20 words that are each asked once."""
    text, taken = prose(seed), []
    for query in [text.sentence(3, 20) for _ in range(count + 3)]:
        start = timer()
        recall(query)
        taken.append((timer() - start) * 1000)
    return taken[3:]


def percentiles(taken: list[float]) -> str:
    return (
        f"p95 {statistics.quantiles(taken, n=20)[-1]:.1f} ms, median {statistics.median(taken):.1f}"
    )


def measure(folder: Path, count: int) -> None:
    size = f"{count:,} records"
    with Brain.open(folder) as brain:
        taken = latencies(brain.recall, 200)
        report(f"warm recall, {size}", percentiles(taken), P95_TARGETS.get(count, ""))
        taken = latencies(brain.recall, 200, seed=4, timer=time.process_time)
        report(f"the same in processor time, {size}", percentiles(taken))
        taken = latencies(lambda query: brain.recall(query, kinds=["incident"]), 40)
        report(f"the same with a filter that 2% pass, {size}", percentiles(taken))
    query = "what went wrong the last time someone touched payments?"
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(folder), "prompt": query}
    times = race(
        {
            "bare": lambda: run(sys.executable, "-c", BARE, *model_files(), query, cwd=folder),
            "recall": lambda: run("git", "sentry", "recall", query, cwd=folder),
            "prompt hook": lambda: run(
                *("git-sentry", "hook", "claude"),
                cwd=folder,
                input=json.dumps(event | {"session_id": os.urandom(4).hex()}),
            ),
        },
        rounds=9,
    )
    for name in ("recall", "prompt hook"):
        rival = "loading the model and embedding the query"
        report_ratio(f"cold {name}, {size}", times[name], times["bare"], rival, "≤ 1.3")
    command = [sys.executable, "-c", PEAK, "git-sentry", "recall", query]
    peak = float(subprocess.check_output(command, cwd=folder))
    report(f"recall's peak memory, {size}", f"{peak:.0f} MB", "< 250 MB" * (count == 100_000))


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", nargs="+", type=int, default=[10_000, 100_000])
    with scratch_with_model() as scratch:
        for count in parser.parse_args(argv).records:
            filled(scratch / str(count), count)
            measure(scratch / str(count), count)


if __name__ == "__main__":
    main(sys.argv[1:])
