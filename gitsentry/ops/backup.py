"""The whole brain in one file: a zip of the objects that a remote would hold."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import Refused, SentryError
from gitsentry.changes.maintenance import publish
from gitsentry.ops.sync import follow_up
from gitsentry.project import Project
from gitsentry.sync import keystore, roster
from gitsentry.sync.exchange import WAIT_SECONDS, silent
from gitsentry.sync.pin import Pin
from gitsentry.sync.privacy import Privacy
from gitsentry.sync.pull import privacy_of, pull, refresh_index
from gitsentry.sync.push import push
from gitsentry.sync.refusals import Forged, RolledBack, Tampered, UnknownOwner
from gitsentry.sync.remote import Progress, Remote
from gitsentry.sync.transports.archive import Archive
from gitsentry.sync.trust import Consent, admit, new_roster


class Exported(NamedTuple):
    file: str
    records: int
    bytes: int
    public_key: str
    key_place: str
    new_key: bool


class Imported(NamedTuple):
    file: str
    records: int  # those that were new


def export_brain(project: Project, path: str, *, progress: Progress = silent) -> Exported:
    """Encrypted to this user's key alone. It replaces an earlier backup, and no other file."""
    if os.path.lexists(path) and not _is_backup(path):
        raise SentryError(f"{path} exists and is not a backup", "Give another name.")
    if not os.path.isdir(folder := os.path.dirname(os.path.abspath(path))):
        raise SentryError(f"there is no folder {folder}")
    key, place, new_key = keystore.own(project)
    publish(project)
    project.ledger.fold()
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | disk.BINARY, 0o600), "wb") as out:
            with zipfile.ZipFile(out, "w") as file, _opened(project, file, progress) as remote:
                remote.key, remote.roster = key, new_roster(project, key)
                remote.roots = remote.told_roots()
                Privacy(project, remote).learn()
                # Nothing needs a seal in a file that only this user's key opens.
                records = push(project.ledger.branch(), remote, lambda entry: entry)
                whole = remote.roster._replace(seen=remote.coverage())
                remote.send(whole.name, whole.sealed(key))
            out.flush()
            disk.sync(out.fileno())
        os.replace(draft, path)
    finally:
        disk.remove(draft)
    return Exported(path, records, os.path.getsize(path), key.public, place, new_key)


def import_brain(
    project: Project, path: str, *, same_project: bool = False, progress: Progress = silent
) -> Imported:
    """Merge a backup in. What was erased here since it was made stays erased."""
    if not os.path.isfile(path):
        raise SentryError(f"there is no file {path}")
    damaged = Refused(
        f"{path} is truncated, tampered with or forged, or is not from `git sentry sync export`",
        "Nothing was changed.",
    )
    if not _is_backup(path):
        raise damaged
    with zipfile.ZipFile(path) as file, _opened(project, file, progress) as remote:
        try:
            admit(project, remote, Pin(), Consent(same_project=same_project))
        except (Tampered, Forged, RolledBack, UnknownOwner):
            raise damaged from None
        records = pull(project, remote, privacy_of(project, remote), follow_up).records
        refresh_index(project, progress)
    return Imported(path, records)


@contextmanager
def _opened(project: Project, file: zipfile.ZipFile, progress: Progress) -> Iterator[Remote]:
    with disk.locked(project.path("sync.lock"), WAIT_SECONDS):
        folder = project.path("sync-backup")
        disk.remove_tree(folder)
        try:
            with closing(Remote(Archive(file), folder, progress)) as remote:
                remote.listing = remote.transport.list()
                yield remote
        finally:
            disk.remove_tree(folder)


def _is_backup(path: str) -> bool:
    try:
        with zipfile.ZipFile(path) as file:
            return bool(roster.newest(file.namelist()))
    except (zipfile.BadZipFile, IsADirectoryError, NotImplementedError, ValueError):
        return False
