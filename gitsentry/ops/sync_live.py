"""Syncing through NATS whenever this brain or the remote has news."""

import select
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.watcher import Unwatchable, Watcher
from gitsentry.ops.sync import sync
from gitsentry.project import Project
from gitsentry.sync import address
from gitsentry.sync.transports import nats_url
from gitsentry.sync.transports.contract import Unreachable

# Seconds.
_SETTLE = 0.1  # from news to its sync, so that the records of one command travel together
_POLL = 0.5  # between looks at a brain that cannot be watched
_RECONNECT = 10  # at most, between attempts to reach the server
_AFTER_REFUSAL = 300  # unless there is news sooner


def sync_live(project: Project) -> None:
    """Until the URL changes or the brain is gone. Failures are kept as the fault `sync`."""
    url, due = address.configured(project), threading.Event()
    if not nats_url.is_nats(url):
        return
    with suppress(SentryError):  # `sync` meets the same error, and reports it
        from gitsentry.sync.transports.nats import stream

        stream(nats_url.parse(url)).on_news = due.set
    threading.Thread(target=_follow, args=(project, due.set), daemon=True).start()
    failures = 0
    while True:
        time.sleep(_SETTLE)
        due.clear()
        # Anew, since another process may have changed the settings or rebuilt a cache.
        now = Project(None if project.is_global else project.repo, lenient=True)
        if not now.store.exists or address.configured(now) != url:
            return
        try:
            sync(now)
        except Unreachable:
            failures += 1
            time.sleep(min(failures / 2, _RECONNECT))
        except Exception:
            due.wait(_AFTER_REFUSAL)
        else:
            failures = 0
            del now  # with its databases, which must not keep erased text open
            due.wait()


def _follow(project: Project, changed: Callable[[], None]) -> None:
    last = None
    for _ in _moments(project.home):
        with suppress(SentryError, OSError):  # the store is being deleted or repaired
            if (
                mark := (disk.stamp(project.ledger.journal.path), project.store.brain_tip())
            ) != last:
                last = mark
                changed()


def _moments(folder: str) -> Iterator[None]:
    """At once, and then whenever a file in `folder` may have changed."""
    with suppress(Unwatchable):
        watcher = Watcher(folder)
        watcher.extend(skip=lambda inner: True)
        while True:
            watcher.take()
            yield
            select.select([watcher.fileno()], [], [])
            time.sleep(_SETTLE / 2)
    while True:
        yield
        time.sleep(_POLL)
