"""Waiting for several system calls at once. A hook has no time to import `concurrent.futures`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

_MOST_THREADS = 12
_LINGER = 60  # seconds: starting a thread takes as long as a quick disk does

_requests: SimpleQueue[Callable[[], None]] = SimpleQueue()
_helpers: list[Thread] = []


def together(work: Callable[[str], None], items: Iterable[str]) -> None:
    """The caller takes turns too, so all is done even if no thread helps."""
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
