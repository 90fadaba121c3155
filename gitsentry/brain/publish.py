"""Copying the brain into the user's repository, for teams that want it there."""

from typing import NamedTuple

from gitsentry.base.errors import Refused
from gitsentry.brain.entry import Entry
from gitsentry.brain.kinds import team_part
from gitsentry.brain.ledger import Ledger
from gitsentry.brain.writers import teammates
from gitsentry.git.repo import Repo

PUBLISHED_REF = "refs/heads/sentry/brain"


class Published(NamedTuple):
    branch: str
    commit: str
    records: int


def publish(ledger: Ledger, repo: Repo, *, opted_in: bool = False) -> Published:
    """Replace `sentry/brain` by one commit of the brain as it is now.

    It has no parent, so a body that was erased does not live on in the branch's history.
    Of a private record it holds the team's part and the digest, so the chains still verify.
    """
    ledger.fold()
    if repo.text("for-each-ref", "--format=%(worktreepath)", PUBLISHED_REF):
        raise Refused("sentry/brain is checked out", "Switch to another branch first.")
    with ledger.store.lock():
        branch = ledger.branch()
        if not branch.tip:
            raise Refused("the brain has no records to publish")
        if (old := repo.resolve(PUBLISHED_REF)) and not repo.resolve(f"{old}:records"):
            raise Refused("a branch sentry/brain exists and is not a brain", "Rename that branch.")
        # Through fast-import, because the user's repository may use another hash function.
        when = ledger.store.git.text("show", "-s", "--format=%ct", branch.tip)
        header = (
            f"reset {PUBLISHED_REF}\ncommit {PUBLISHED_REF}\n"
            f"committer gitsentry <gitsentry@localhost> {when} +0000\n"
            "data <<END\nPublish the brain\nEND\n"
        )
        stream = [header.encode()]
        others = teammates(ledger.store.home)
        for path in branch.files():
            data = branch.read(path)
            if path.startswith("records/") and (not opted_in or path.split("/")[1] in others):
                data = b"".join(_public(Entry.parse(line)).line() for line in data.splitlines())
            stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
    repo.run("fast-import", "--quiet", "--force", input=b"".join(stream))
    records = sum(link.seq for link in branch.ends().values())
    return Published("sentry/brain", repo.text("rev-parse", PUBLISHED_REF), records)


def _public(entry: Entry) -> Entry:
    if entry.blank:
        return entry
    part = team_part(entry.shown) if entry.shown else None
    return entry if entry.body is not None and part == entry.body else entry.withholding(part)
