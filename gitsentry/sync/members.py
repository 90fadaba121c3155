"""Adding and removing teammates, and rotating the key that they share."""

from collections.abc import Callable
from typing import NamedTuple

from gitsentry.errors import Refused, SentryError
from gitsentry.project import Project
from gitsentry.sync import address, roster
from gitsentry.sync.exchange import Exchange, connected, required_url, silent
from gitsentry.sync.keys import Key, fingerprint, public_key
from gitsentry.sync.pin import Pin
from gitsentry.sync.pull import refresh_index
from gitsentry.sync.remote import Progress, Remote
from gitsentry.sync.roster import Roster
from gitsentry.sync.trust import Consent, admit
from gitsentry.sync.work import WORK
from gitsentry.text import one_line


class Member(NamedTuple):
    public_key: str
    name: str
    you: bool


class Team(NamedTuple):
    url: str
    owner_fingerprint: str  # what a teammate passes to `sync init --trust`
    members: list[Member]
    rotations: int


def team(project: Project) -> Team:
    url = required_url(project)
    with connected(project, url, silent) as remote:
        admit(project, remote, Pin.of(project, address.digest(url)), Consent())
        return _team(url, remote)


def add(project: Project, key: str, name: str = "", *, progress: Progress = silent) -> Team:
    """They can read everything that the remote holds, from before they joined too."""
    public = public_key(key)

    def change(remote: Remote) -> Roster:
        members = remote.roster.members
        if public not in members and len(members) >= roster.MAX_MEMBERS:
            raise SentryError(f"a brain has at most {roster.MAX_MEMBERS} members")
        label = one_line(name) or members.get(public, "")
        return remote.roster._replace(members=members | {public: label})

    return _amend(project, change, progress)


def remove(project: Project, who: str, *, progress: Progress = silent) -> Team:
    """`who` is a public key or a name. Everything is encrypted again under a new shared key."""

    def change(remote: Remote) -> Roster:
        members = remote.roster.members
        wanted = who.strip().lower()
        found = [public for public, name in members.items() if wanted in (public, name.lower())]
        if len(found) != 1 or not wanted:
            problem = "more than one member has that name" if wanted and found else "no such member"
            raise SentryError(problem, "Give a public key from `git sentry sync key list`.")
        if found == [remote.key.public]:
            raise Refused("the owner cannot be removed", "Start a new remote under another key.")
        rest = {public: name for public, name in members.items() if public not in found}
        return _rotated(remote)._replace(members=rest)

    return _amend(project, change, progress)


def rotate(project: Project, *, progress: Progress = silent) -> Team:
    return _amend(project, _rotated, progress)


def _rotated(remote: Remote) -> Roster:
    carried = [*remote.bundles, *(name for name in remote.listing if name.endswith(WORK))]
    return remote.roster._replace(keys=[Key(), *remote.roster.keys], carried=carried)


def _amend(project: Project, change: Callable[[Remote], Roster], progress: Progress) -> Team:
    url = required_url(project)
    with connected(project, url, progress) as remote:
        exchange = Exchange(project, remote, url, Consent())
        exchange.run()
        if remote.roster.owner != remote.key.signer:
            raise Refused(
                "only the owner of this brain can change its members or its shared key",
                "That is whoever ran the first `git sentry sync init`.",
            )
        changed = change(remote)._replace(number=remote.roster.number + 1, seen=remote.coverage())
        remote.send(changed.name, changed.sealed(remote.key))
        exchange.run()  # if this is killed, any member's next sync finishes it
        refresh_index(project, progress)
        return _team(url, remote)


def _team(url: str, remote: Remote) -> Team:
    found = remote.roster
    members = [Member(key, name, key == remote.key.public) for key, name in found.members.items()]
    shown = address.without_credentials(url)
    return Team(shown, fingerprint(found.owner), members, len(found.keys) - 1)
