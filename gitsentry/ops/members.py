"""Adding and removing teammates, and rotating the key that they share."""

from collections.abc import Callable
from typing import NamedTuple

from gitsentry.base.errors import Refused, SentryError
from gitsentry.base.text import one_line
from gitsentry.ops.sync import follow_up
from gitsentry.project import Project
from gitsentry.sync import address, roster, work
from gitsentry.sync.exchange import Exchange, connected, required_url, silent
from gitsentry.sync.keys import Key, fingerprint, public_key
from gitsentry.sync.pin import Pin
from gitsentry.sync.pull import refresh_index
from gitsentry.sync.remote import Progress, Remote
from gitsentry.sync.roster import Roster
from gitsentry.sync.transports.contract import Raced, without_credentials
from gitsentry.sync.trust import Consent, admit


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
    """They can read what is the team's on the remote, from before they joined too."""
    public = public_key(key)

    def change(remote: Remote) -> Roster:
        members = remote.roster.members
        if public not in members and len(members) >= roster.MAX_MEMBERS:
            raise SentryError(f"a brain has at most {roster.MAX_MEMBERS} members")
        label = one_line(name) or members.get(public, "")
        return _without_old_keys(remote)._replace(members=members | {public: label})

    return _amend(project, progress, _fresh_key, change)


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

    return _amend(project, progress, change)


def rotate(project: Project, *, progress: Progress = silent) -> Team:
    return _amend(project, progress, _rotated)


def _rotated(remote: Remote) -> Roster:
    carried = [*remote.bundles, *work.names(remote)]
    return remote.roster._replace(keys=[Key(), *remote.roster.keys], carried=carried)


def _fresh_key(remote: Remote) -> Roster | None:
    """Format 1 objects quote prompts and commands, and copies of them outlive their deletion."""
    if remote.roster.v == roster.FORMAT:
        return None
    remote.delete(work.names(remote), purge=True)  # for their labels; the senders have them
    return _rotated(remote)


def _without_old_keys(remote: Remote) -> Roster:
    """What follows `_fresh_key`, once everything is under the new key."""
    found = remote.roster
    if found.v == roster.FORMAT:
        return found
    if left := remote.listing.keys() & found.carried:
        raise Raced(min(left))
    outworn = [key.signer for key in found.keys[1:]]
    return found._replace(v=roster.FORMAT, keys=found.keys[:1], outworn=outworn, carried=[])


def _amend(
    project: Project, progress: Progress, *changes: Callable[[Remote], Roster | None]
) -> Team:
    url = required_url(project)
    with connected(project, url, progress) as remote:
        exchange = Exchange(project, remote, url, Consent(), follow_up)
        exchange.run()
        if remote.roster.owner != remote.key.signer:
            raise Refused(
                "only the owner of this brain can change its members or its shared key",
                "That is whoever ran the first `git sentry sync init`.",
            )
        for change in changes:
            if changed := change(remote):
                changed = changed._replace(number=changed.number + 1, seen=remote.coverage())
                remote.send(changed.name, changed.sealed(remote.key))
                exchange.run()  # if this is killed, any member's next sync finishes it
        refresh_index(project, progress)
        return _team(url, remote)


def _team(url: str, remote: Remote) -> Team:
    found = remote.roster
    members = [Member(key, name, key == remote.key.public) for key, name in found.members.items()]
    shown = without_credentials(url)
    return Team(shown, fingerprint(found.owner), members, len(found.keys) + len(found.outworn) - 1)
