"""One sync: verify the remote, merge what it has, and send what it lacks."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from gitsentry.base import clock, disk
from gitsentry.base.errors import SentryError
from gitsentry.project import Project
from gitsentry.sync import address, same_project, work
from gitsentry.sync.level import appended_since, note_level
from gitsentry.sync.pin import Pin
from gitsentry.sync.privacy import Privacy
from gitsentry.sync.pull import FollowUp, privacy_of, pull
from gitsentry.sync.push import compact, crowded, push, send, tidy
from gitsentry.sync.refusals import RolledBack
from gitsentry.sync.remote import Progress, Remote
from gitsentry.sync.transports.contract import Raced, without_credentials
from gitsentry.sync.trust import Consent, admit, record_trust

ROUNDS = 8
WAIT_SECONDS = 600


class Synced(NamedTuple):
    url: str
    pulled: int
    pushed: int
    downloaded_bytes: int
    uploaded_bytes: int
    objects: int
    checkpoints_pulled: tuple[str, ...] = ()  # their ids here
    checkpoints_pushed: int = 0
    left_out: tuple[str, ...] = ()  # files of save points in which a secret was found


def silent(stage: str, done: int, total: int) -> None:
    """Progress that nobody watches."""


def required_url(project: Project) -> str:
    if url := address.configured(project):
        return url
    flag = " --global" if project.is_global else ""
    raise SentryError("sync is not set up", f"Run `git sentry sync init{flag} URL`.")


@contextmanager
def connected(project: Project, url: str, progress: Progress) -> Iterator[Remote]:
    with disk.locked(project.path("sync.lock"), WAIT_SECONDS):
        transport = address.connect(project, url)
        with closing(Remote(transport, project.path("sync"), progress)) as remote:
            remote.listing = transport.list()
            yield remote


class Exchange:
    def __init__(
        self, project: Project, remote: Remote, url: str, consent: Consent, follow_up: FollowUp
    ) -> None:
        self._project = project
        self._remote = remote
        self._url = url
        self._consent = consent
        self._follow_up = follow_up
        self._pulled = self._pushed = 0
        self._compacts = True
        self.pin = Pin.of(project, address.digest(url))

    def run(self, admitted: Callable[[], None] = lambda: None) -> Synced:
        """Goes round again while others write, so that an erasure made meanwhile is honoured."""
        remote = self._remote
        for _ in range(ROUNDS):
            sent = remote.uploaded
            self._whole_round(admitted)
            if remote.uploaded == sent:
                break
            expected, remote.listing = remote.listing, remote.transport.list()
            if remote.listing.keys() == expected.keys():
                remote.survey()
                break
        self.pin._replace(synced=clock.iso()).save(self._project)
        shown = without_credentials(self._url)
        counts = (self._pulled, self._pushed, remote.downloaded, remote.uploaded)
        return Synced(shown, *counts, len(remote.listing))

    def _whole_round(self, admitted: Callable[[], None]) -> None:
        """A race is lost only to a writer who got ahead, so trying again comes to an end."""
        remote, deadline = self._remote, time.monotonic() + WAIT_SECONDS
        lost = in_vain = 0
        while True:
            listed = set(remote.listing)
            try:
                return self._round(admitted)
            except (Raced, RolledBack) as error:
                lost += 1
                # A listing taken during a compaction can miss both the old and the new bundles.
                time.sleep(random.uniform(0.02, 0.1) * min(lost, 20))
                remote.listing = remote.transport.list()
                if set(remote.listing) == listed:
                    in_vain += ROUNDS if isinstance(error, RolledBack) else 1
                if in_vain >= ROUNDS or time.monotonic() > deadline:
                    raise

    def _compact(self, privacy: Privacy, erased: set[str]) -> None:
        """Once a sync: writers who each merged what the others had merged would never finish."""
        if self._compacts and crowded(self._remote.bundles):
            self._compacts = False
            compact(self._remote, privacy, erased)

    def _round(self, admitted: Callable[[], None]) -> None:
        project, remote = self._project, self._remote
        pin = admit(project, remote, self.pin, self._consent)
        if not self._consent.repair:
            pin = pin._replace(seen=remote.coverage())
        admitted()
        self._remember(pin._replace(place=address.digest(self._url)))
        record_trust(remote)
        remote.roots = remote.roots or same_project.roots(project)
        privacy = privacy_of(project, remote)
        if not self._consent.repair and (appended := appended_since(project, remote)):
            self._pushed += send(remote, privacy.seal, appended.entries, len(appended.entries))
            tidy(remote, privacy, appended.erased, ())
            self._compact(privacy, appended.erased)
            note_level(project, remote, appended.tip, appended.erased)
        else:
            self._both_ways(privacy)
        work.upkeep(remote, repair=self._consent.repair)
        self.pin = self.pin._replace(seen=remote.coverage())

    def _both_ways(self, privacy: Privacy) -> None:
        project, remote = self._project, self._remote
        pulled = pull(project, remote, privacy, self._follow_up)
        self._pulled += pulled.records
        branch = project.ledger.branch()
        self._pushed += push(branch, remote, privacy.seal, pulled.losers)
        if not (pulled.waiting and pulled.losers):  # else they hold what is not yet rescued
            tidy(remote, privacy, branch.erased, pulled.losers)
            self._compact(privacy, branch.erased)
        if not pulled.waiting:
            note_level(project, remote, branch.tip, branch.erased)

    def _remember(self, pin: Pin) -> None:
        if pin != self.pin:
            pin.save(self._project)
        self.pin = pin
