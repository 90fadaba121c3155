"""The store's refs of save points, and telling from the objects which ones it has lost."""

import json
from contextlib import suppress

from gitsentry.git.process import Git

ID_LENGTH = 12
REFS = "refs/savepoints"
PINS = "refs/pins"  # what was said of a save point after it was taken
_LARGEST_PIN = 4096


def listed(git: Git) -> dict[str, str]:
    """Those of save points and pins, also where the object is missing."""
    listing = git.text("for-each-ref", "--format=%(refname) %(objectname)", REFS, PINS)
    return dict(map(str.split, listing.splitlines()))


def lost(git: Git, known: dict[str, str], deleted: set[str]) -> dict[str, str]:
    """The refs that save points and pins in the store should have, and do not."""
    named = set(known.values())
    listing = git.text(
        "cat-file", "--batch-all-objects", "--unordered", "--buffer", "--batch-check"
    )
    rows = [row.split() for row in listing.splitlines()]
    loose = [row for row in rows if row[0] not in named]
    commits = [row[0] for row in rows if row[1] == "commit"]
    due = {}  # commit -> its ref. One that replaced another comes after it.
    for oid, content in zip(commits, git.objects(commits), strict=True):
        with suppress(ValueError, LookupError, TypeError):  # the brain's, or details
            fields = json.loads(content.splitlines()[-1])
            id = fields.get("id", oid[:ID_LENGTH])
            ref = f"{REFS}/{fields['worktree']}/{fields['order']:015d}-{id}"
            due[oid] = ("id" in fields, len(fields["skipped"]), ref)
    sound = {ref for ref, oid in known.items() if oid in due and due[oid][2] == ref}
    found = {
        ref: oid
        for oid, (_, _, ref) in sorted(due.items(), key=lambda item: item[1])
        if ref not in sound and ref[-ID_LENGTH:] not in deleted
    }
    if found:  # their pins went the same way
        ids = {ref[-ID_LENGTH:] for ref in (*known, *found)}
        blobs = [row[0] for row in loose if row[1] == "blob" and int(row[2]) < _LARGEST_PIN]
        pins = [
            (content, oid)
            for oid, content in zip(blobs, git.objects(blobs), strict=True)
            if content.startswith(b'{"message": ')
        ]
        for content, oid in sorted(pins, key=lambda pin: len(pin[0])):
            with suppress(ValueError, KeyError, TypeError):
                if (id := json.loads(content)["id"]) in ids and f"{PINS}/{id}" not in known:
                    found[f"{PINS}/{id}"] = oid
    return found


def delete(git: Git, names: list[str]) -> None:
    git.run("update-ref", "--stdin", input="".join(f"delete {name}\n" for name in names).encode())
