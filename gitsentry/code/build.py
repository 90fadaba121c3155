"""Filling in the rows that the index lacks: a few in this process, many in several others."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import Any, Literal

from gitsentry.base import disk
from gitsentry.code.files import File, contents, sizes
from gitsentry.code.names import BOM, empty_row, symbols_row
from gitsentry.code.skipping import MAX_BYTES, skipped_by_content
from gitsentry.code.store import Store, store_at
from gitsentry.git.process import Git
from gitsentry.project.background import PYTHON

Part = Literal["symbols", "words"]
_FILES_A_PROCESS = 60  # fewer are read sooner than Python starts
_MAX_PROCESSES = 8
_BATCH = 100
_LOCK_SECONDS = 3600


def build(git: Git, store: Store, part: Part, files: Sequence[File]) -> None:
    if len(files := _lacking(store, part, files)) < _FILES_A_PROCESS:
        _add(git, store, part, files)
        return
    with disk.locked(store.path + ".build.lock", _LOCK_SECONDS):
        _share_out(git, store, part, _lacking(store, part, files))
        store.settle()


def _lacking(store: Store, part: Part, files: Sequence[File]) -> list[File]:
    by_key = {file.key: file for file in files}
    missing = store.missing(part, by_key)
    return [file for key, file in by_key.items() if key in missing]


def _share_out(git: Git, store: Store, part: Part, files: list[File]) -> None:
    count = min(os.cpu_count() or 1, _MAX_PROCESSES, len(files) // _FILES_A_PROCESS + 1)
    shares = [files[start::count] for start in range(count) if files]
    workers = [_start(git, store, part, share) for share in shares]
    for share, code in zip(shares, [worker.wait() for worker in workers], strict=True):
        if code:
            _recover(git, store, part, share)


def _recover(git: Git, store: Store, part: Part, files: list[File]) -> None:
    """After a worker died. If a grammar crashed it, halving finds the file."""
    while files := _lacking(store, part, files):
        half = files[: (len(files) + 1) // 2]
        code = _start(git, store, part, half).wait()
        if code == 1:  # an error in Python, such as a full disk, which is raised here too
            _add(git, store, part, half)
        elif code and len(half) == 1:
            store.add(part, [_skipped(part, half[0], "unparsable")])
        elif code:
            _recover(git, store, part, half)
        files = files[len(half) :]


def _start(git: Git, store: Store, part: Part, files: list[File]) -> "subprocess.Popen[bytes]":
    with TemporaryFile() as job:
        pickle.dump((Git(git.cwd, git.env), store.home, part, files), job)
        job.seek(0)
        return subprocess.Popen(
            [*PYTHON, "-m", "gitsentry.code.build"],
            stdin=job,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _add(git: Git, store: Store, part: Part, files: Sequence[File]) -> None:
    readable = [file for file in files if file.edited]
    rows = []
    if stored := [file for file in files if not file.edited]:
        for file, size in zip(stored, sizes(git, stored), strict=True):
            if size is not None and size > MAX_BYTES:
                rows.append(_skipped(part, file, "huge"))
            elif size is not None:
                readable.append(file)
    for file, content in contents(git, readable):
        rows.append(_row(part, file, content))
        if len(rows) >= _BATCH:
            store.add(part, rows)
            rows = []
    store.add(part, rows)


def _row(part: Part, file: File, content: bytes) -> tuple[Any, ...]:
    if part == "symbols":
        return file.key, *symbols_row(file.language, content)
    if reason := skipped_by_content(content):
        return _skipped(part, file, reason)
    from gitsentry.code.words import words_row  # loads numpy, which symbols do without

    return file.key, *words_row(content.removeprefix(BOM))


def _skipped(part: Part, file: File, reason: str) -> tuple[Any, ...]:
    return file.key, *(empty_row(reason) if part == "symbols" else (b"", b"", b""))


if __name__ == "__main__":
    _git, _home, _part, _files = pickle.load(sys.stdin.buffer)
    _add(_git, store_at(_home), _part, _files)
