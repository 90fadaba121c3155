"""Deciding whether a remote is the brain that this machine knows, as far along as it was."""

import os
from base64 import b64decode, b64encode
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.text import plural
from gitsentry.project import Project
from gitsentry.sync import keystore, roster, same_project
from gitsentry.sync.keys import Key, Undecryptable, encrypt, fingerprint
from gitsentry.sync.pin import Pin
from gitsentry.sync.refusals import (
    Forged,
    OtherProject,
    RolledBack,
    Tampered,
    UnknownOwner,
    WrongKey,
)
from gitsentry.sync.remote import Remote
from gitsentry.sync.roster import Roster


class Consent(NamedTuple):
    """What the user vouches for when the remote cannot prove it."""

    trust: str = ""  # the owner's fingerprint
    same_project: bool = False
    repair: bool = False


def new_roster(project: Project, owner: Key, brain: str = "") -> Roster:
    described = same_project.describe(project)
    brain = brain or os.urandom(16).hex()
    members = {owner.public: roster.OWNER}
    return Roster(1, brain, described, owner.signer, members, {}, [], [Key()])


def admit(project: Project, remote: Remote, pin: Pin, consent: Consent) -> Pin:
    """Verify everything in `remote.listing`, or refuse. Only a repair changes the remote."""
    try:
        sealed = _admit_roster(project, remote, pin, consent)
    except (RolledBack, Tampered, Forged):
        if not (consent.repair and pin.roster):
            raise
        sealed = _restore_roster(project, remote, pin)
    found = remote.roster
    bad = remote.survey(tolerant=consent.repair)
    if not pin.place and not consent.same_project and pin.brain != found.brain:
        same_project.require_same(project, found.project, remote.roots, had_another=bool(pin.brain))
    # A rotation voids what was uploaded while it happened, and that is simply sent again.
    seen = pin.seen if pin.shared == found.keys[0].public else {}
    if short := remote.missing(seen):
        held = remote.coverage()
        if not consent.repair:
            lost = sum(seq - held.get(replica, 0) for replica, seq in short.items())
            raise RolledBack(f"it lacks {plural(lost, 'record')} that it once held")
        ends = project.ledger.branch().ends()
        remote.cut |= {r for r, seq in short.items() if r not in ends or ends[r].seq < seq}
    remote.delete(bad, purge=True)
    return pin._replace(
        brain=found.brain,
        owner=found.owner,
        member=remote.key.public,
        roster_name=found.name,
        roster=b64encode(sealed).decode(),
        shared=found.keys[0].public,
        seen=seen,
    )


def record_trust(remote: Remote) -> None:
    """Leave a mark that only this key can make, so its other machines need no --trust."""
    name = _trust_name(remote.key, remote.roster)
    if remote.roster.owner != remote.key.signer and name not in remote.listing:
        remote.send(name, encrypt(b"", [remote.key.public]))


def _admit_roster(project: Project, remote: Remote, pin: Pin, consent: Consent) -> bytes:
    if not (name := roster.newest(remote.listing)):
        if pin.place:
            raise RolledBack("it is empty, or has lost the object that holds its keys")
        raise SentryError("the remote holds no brain", "Start one: `git sentry sync init URL`.")
    disk.remove(remote.spooled(name))
    sealed = disk.read_bytes(remote.fetch(name, roster.LIMIT))
    key, found = _unseal(project, name, sealed, pin)
    if pin.place:
        if found.brain != pin.brain:
            whose = found.project.get("name", "the user-wide brain")
            raise OtherProject(
                f"the remote now holds that of {whose}, not the one that this machine synced with",
                "If that is meant, run `git sentry sync off` and then `git sentry sync init URL`.",
            )
        if found.owner != pin.owner:
            raise Forged(name)
        if name < pin.roster_name:
            raise RolledBack("its list of members is older than the one that this machine has seen")
    elif not (
        found.owner in (key.signer, pin.owner)
        or _trust_name(key, found) in remote.listing
        or consent.trust.strip().lower() == fingerprint(found.owner)
    ):
        raise UnknownOwner(fingerprint(found.owner))
    remote.key, remote.roster = key, found
    return sealed


def _unseal(project: Project, name: str, sealed: bytes, pin: Pin) -> tuple[Key, Roster]:
    tried = []
    for held in keystore.held(project):
        try:
            return held.key, roster.parse(name, held.key.decrypt(sealed))
        except Undecryptable as error:
            if not error.for_others:
                raise Tampered(name) from None
            tried.append(held.key)
    if not tried:
        raise WrongKey(f"there is none in {keystore.VARIABLE}, a key file or an unlocked keychain")
    if pin.member not in (key.public for key in tried):
        raise WrongKey(f"this brain is not encrypted to {tried[0].public}")
    if name > pin.roster_name and pin.owner not in (key.signer for key in tried):
        raise WrongKey(f"{pin.member} was removed from this brain", "Ask its owner.")
    raise WrongKey(
        f"{name} does not open: it was tampered with, rolled back, or is another project's",
        "If it is no one else's, delete it from the remote and run `git sentry sync --repair`.",
    )


def _restore_roster(project: Project, remote: Remote, pin: Pin) -> bytes:
    sealed = b64decode(pin.roster)
    remote.key, remote.roster = _unseal(project, pin.roster_name, sealed, pin)
    later = [n for n in remote.listing if n.endswith(".keys.age") and n >= pin.roster_name]
    remote.delete(later, purge=True)
    remote.send(pin.roster_name, sealed)
    return sealed


def _trust_name(key: Key, found: Roster) -> str:
    return key.tag(f"trust {found.owner} {found.brain}") + ".trust.age"
