"""Durable writes that wait for the disk together, on threads that are kept for the next."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread

from gitsentry.base import disk

_MOST_THREADS = 12
_LINGER = 60  # seconds: starting a thread takes as long as a quick disk does

_requests: SimpleQueue[Callable[[], None]] = SimpleQueue()
_helpers: list[Thread] = []


def write_all(files: Mapping[str, bytes]) -> None:
    """`disk.write_atomic` for several files, which wait for the disk together.

    They are sure to survive a power cut once a durable write, such as that of a ref, follows.
    """
    drafts = {f"{path}.{os.urandom(4).hex()}.tmp": path for path in files}
    try:
        for draft, path in drafts.items():
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | disk.BINARY, 0o600), "wb") as out:
                out.write(files[path])
        _together(_sync_file, drafts)
        for draft, path in drafts.items():
            disk.replace(draft, path)
    except BaseException:
        for draft in drafts:
            disk.remove(draft)
        raise
    _together(partial(disk.sync_folder, wait=False), {os.path.dirname(path) for path in files})


def _sync_file(path: str) -> None:
    with open(path, "r+b", buffering=0) as file:
        disk.sync(file.fileno(), wait=False)


def _together(work: Callable[[str], None], items: Iterable[str]) -> None:
    """The caller takes turns too, so all is done even if no thread helps.

    A hook has no time to import `concurrent.futures`.
    """
    left = list(items)
    count, outcomes = len(left), SimpleQueue[Exception | None]()

    def take_turns() -> None:
        with suppress(IndexError):
            while True:
                outcomes.put(_attempt(work, left.pop()))

    _helpers[:] = filter(Thread.is_alive, _helpers)
    for number in range(min(count, _MOST_THREADS) - 1):
        _requests.put(take_turns)
        if number >= len(_helpers):
            _helpers.append(helper := Thread(target=_help, daemon=True))
            helper.start()
    take_turns()
    for error in filter(None, [outcomes.get() for _ in range(count)]):
        raise error


def _attempt(work: Callable[[str], None], item: str) -> Exception | None:
    try:
        work(item)
    except Exception as error:
        return error
    return None


def _help() -> None:
    with suppress(Empty):
        while True:
            _requests.get(timeout=_LINGER)()
