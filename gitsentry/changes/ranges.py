"""The commits that a pull request would hold."""

from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.git.repo import Repo

MAX_COMMITS = 20_000
_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")


class Range(NamedTuple):
    base: str  # where they branched off; empty for a whole history
    tip: str
    commits: list[str]  # oldest first


def range_of(repo: Repo, given: str = "") -> Range:
    """`A..B` or `A...B`; `A` alone is `A..HEAD`. By default, what the main branch lacks."""
    start, _, end = given.replace("...", "..").partition("..")
    tip = _commit(repo, end or "HEAD")
    if given:
        other = _commit(repo, start or "HEAD")
    else:
        other = next(filter(None, (repo.resolve(f"{name}^{{commit}}") for name in _TRUNKS)), "")
    base = repo.text("merge-base", other, tip, ok=(0, 1)) if other else ""
    if not given and base == tip:
        raise SentryError(
            "the main branch has every commit of this one", "Name a range, such as HEAD~3..HEAD."
        )
    limit = f"--max-count={MAX_COMMITS + 1}"
    found = repo.text(
        "rev-list", "--reverse", limit, tip, *[f"^{other}"] * bool(other), "--"
    ).split()
    if len(found) > MAX_COMMITS:
        raise SentryError(f"the range has more commits than the limit of {MAX_COMMITS:,}")
    return Range(base, tip, found)


def _commit(repo: Repo, name: str) -> str:
    if not (found := repo.resolve(f"{name}^{{commit}}")):
        raise SentryError(f"there is no commit {name!r}", "Give a range such as main..HEAD.")
    return found
