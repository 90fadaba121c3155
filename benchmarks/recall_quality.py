"""Recall@10 with default settings, through `git sentry import` and `Brain.recall`.

    python -m benchmarks.recall_quality FILE...

A file holds one corpus a line: {"corpus", "docs": [{"id", "text", "time", ...}], "queries":
[{"text", "relevant"}]}. GITSENTRY_MODEL_DIR names a folder that keeps the model between runs.
"""

import argparse
import json
import os
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.timing import report, run, scratch
from gitsentry import Brain
from gitsentry.memory.ranking.hit import Hit

TARGETS = {"recall-locomo": "≥ 80", "recall-pytest": "≥ 89"}


@contextmanager
def scratch_with_model() -> Iterator[Path]:
    kept = os.environ.get("GITSENTRY_MODEL_DIR")
    with scratch() as folder:
        os.environ["GITSENTRY_MODEL_DIR"] = kept or str(folder / "models")
        run("git", "sentry", "model", "pull", cwd=folder)
        yield folder


def corpora(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def imported(folder: Path, docs: Sequence[dict[str, Any]]) -> Brain:
    folder.mkdir()
    source = folder.with_name(folder.name + ".jsonl")
    source.write_text("".join(json.dumps(doc) + "\n" for doc in docs))
    run("git", "init", "-q", cwd=folder)
    run("git", "sentry", "import", source, cwd=folder)
    return Brain.open(folder)


def shares(corpus: dict[str, Any], recall: Callable[[str], list[Hit]]) -> list[float]:
    """For each query, the percentage of its relevant records that were returned."""
    asked = [(set(query["relevant"]), query["text"]) for query in corpus["queries"]]
    return [
        100 * len(ids & {hit.id for hit in recall(text)}) / len(ids) for ids, text in asked if ids
    ]


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--keywords-only", action="store_true", help="use no model")
    options = parser.parse_args(argv)
    with scratch_with_model() as folder:
        if options.keywords_only:
            os.environ["GITSENTRY_MODEL_NAME"] = "none"
        for file in options.files:
            each = {}
            for number, corpus in enumerate(corpora(file)):
                with imported(folder / f"{file.stem}-{number}", corpus["docs"]) as brain:
                    each[corpus["corpus"]] = shares(corpus, brain.recall)
            overall = statistics.mean(share for found in each.values() for share in found)
            parts = ", ".join(
                f"{name} {statistics.mean(found):.1f}" for name, found in each.items()
            )
            target = "" if options.keywords_only else TARGETS.get(file.stem, "")
            report(f"recall@10, {file.stem}", f"{overall:.1f} ({parts})", target)


if __name__ == "__main__":
    main(sys.argv[1:])
