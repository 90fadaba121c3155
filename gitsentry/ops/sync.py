"""Starting, running and stopping the sync of a brain."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError, describe
from gitsentry.brain.record import Record
from gitsentry.changes.maintenance import publish
from gitsentry.project import Project
from gitsentry.sync import address, keystore, roster
from gitsentry.sync.checkpoints import exchange_points
from gitsentry.sync.exchange import WAIT_SECONDS, Exchange, Synced, connected, required_url, silent
from gitsentry.sync.pull import refresh_index
from gitsentry.sync.refusals import RolledBack
from gitsentry.sync.remote import Progress
from gitsentry.sync.status import status as status
from gitsentry.sync.transports.contract import Raced, without_credentials
from gitsentry.sync.trust import Consent, new_roster


class Started(NamedTuple):
    url: str
    created: bool  # a new brain on the remote, as opposed to joining one
    public_key: str
    key_place: str
    new_key: bool
    pulled: int
    pushed: int


def sync(
    project: Project,
    *,
    checkpoints: bool = False,
    repair: bool = False,
    progress: Progress = silent,
) -> Synced:
    """A failure is also kept as the fault `sync`, until a sync succeeds."""
    url = required_url(project)
    if checkpoints and project.is_global:
        raise SentryError("the user-wide brain has no save points", "Leave out --checkpoints.")
    publish(project)
    with _reported(project), connected(project, url, progress) as remote:
        result = Exchange(project, remote, url, Consent(repair=repair), follow_up).run()
        if checkpoints:
            pulled, pushed, left_out = exchange_points(project, remote)
            result = result._replace(
                checkpoints_pulled=pulled,
                checkpoints_pushed=pushed,
                left_out=left_out,
                downloaded_bytes=remote.downloaded,
                uploaded_bytes=remote.uploaded,
                objects=len(remote.listing),
            )
        refresh_index(project, progress)
    return result


def init(
    project: Project,
    url: str,
    *,
    endpoint: str = "",
    region: str = "",
    profile: str = "",
    trust: str = "",
    same_project: bool = False,
    progress: Progress = silent,
) -> Started:
    """Start a brain at `url` or join the one there, then sync. A refused URL is not stored."""
    options = dict(zip(address.S3_OPTIONS, (endpoint, region, profile), strict=True))
    url = address.normalised(project, url, {name: text for name, text in options.items() if text})
    publish(project)
    with connected(project, url, progress) as remote:
        exchange = Exchange(project, remote, url, Consent(trust, same_project), follow_up)
        created = new_key = False
        if not exchange.pin.place and not remote.listing:
            key, _, new_key = keystore.own(project)
            first = new_roster(project, key, exchange.pin.brain)
            with suppress(Raced):
                remote.send(first.name, first.sealed(key))
                created = True
            remote.listing = remote.transport.list()
        elif not exchange.pin.place and not roster.newest(remote.listing):
            raise RolledBack("it has lost the object that holds its keys")
        result = exchange.run(admitted=lambda: address.configure(project, url))
        refresh_index(project, progress)
    project.clear_fault("sync")
    place = next(h.place for h in keystore.held(project) if h.key.public == remote.key.public)
    return Started(result.url, created, remote.key.public, place, new_key, *result[1:3])


def turn_off(project: Project) -> None:
    """Forget the remote. It, the key and the local brain stay as they are."""
    with disk.locked(project.path("sync.lock"), WAIT_SECONDS):
        address.configure(project, "")
        disk.remove(project.state("sync").path)
        disk.remove_tree(project.path("sync"))
    project.clear_fault("sync")


@contextmanager
def _reported(project: Project) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        with suppress(OSError):
            project.report_fault("sync", without_credentials(describe(error)))
        raise
    project.clear_fault("sync")


def follow_up(project: Project, erased: list[Record]) -> None:
    from gitsentry.ops import erasure  # it loads every index, and few syncs bring an erasure

    erasure.follow_up(project, erased)
