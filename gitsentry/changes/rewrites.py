"""Recognising claimed lines in a commit that amend, rebase, cherry-pick or squash has made.

The evidence is pairs of neighbouring lines that the new commit brought together, as the claimed
one did. A line that was typed again elsewhere has other neighbours, and a copy of lines that the
file already had brings no new pair together, so neither is taken for an agent's.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitsentry.changes.claims import Claim, Claims, Pair
from gitsentry.changes.lines import Text
from gitsentry.changes.matching import Block, assign, blocks, seeds
from gitsentry.git.repo import Repo

_ENOUGH = 4  # pairs that show a claim to be in a commit, however much of it was changed since


class Target(NamedTuple):
    """A file in a commit, or in the working tree."""

    text: Text
    parent: Text
    blob: str = ""
    identity: str = ""
    time: int | None = None  # when it was committed


class Rewrites:
    """For one file."""

    def __init__(self, claims: Claims, known: Sequence[Claim]) -> None:
        self._claims = claims
        self._order = {claim: number for number, claim in enumerate(known)}
        self._by_pair: dict[Pair, list[Claim]] = defaultdict(list)
        self._by_name: dict[str, list[Claim]] = defaultdict(list)
        for claim in known:
            for pair in claim.pairs:
                self._by_pair[pair].append(claim)
            for name in filter(None, (claim.blob, claim.identity)):
                self._by_name[name].append(claim)

    def candidates(self, target: Target) -> list[Claim]:
        """The claims whose work seems to be in `target`, the likeliest first."""
        before = target.parent.pairs
        fresh = target.text.pairs - before
        hits = Counter(c for pair in fresh & self._by_pair.keys() for c in self._by_pair[pair])
        named = [*self._by_name.get(target.blob, ()), *self._by_name.get(target.identity, ())]
        found = {c for c, n in hits.items() if n >= _ENOUGH or 2 * n >= len(c.pairs - before)}
        timely = (c for c in found.union(named) if target.time is None or c.time <= target.time)
        return sorted(timely, key=lambda c: (c in named, c.time, self._order[c]), reverse=True)

    def origins(
        self, target: Target, wanted: Collection[int], claims: Sequence[Claim]
    ) -> dict[int, str]:
        """Of those `wanted` lines that these claims explain; empty if no agent wrote the line."""
        text, before = target.text, target.parent.pairs
        starts = seeds(text, wanted) if claims else {}

        def is_evidence(block: Block, claim: Claim) -> bool:
            same = bool(claim.identity) and claim.identity == target.identity
            keys = text.keys[block.span.start : block.span.stop]
            if same and len(keys) == 1:
                return text.weight(block.span) > 0 and text.keys.count(keys[0]) == 1
            fresh = not before.issuperset(pairwise(keys)) or same
            return fresh and text.weight(block.span) > 0

        found: list[Block] = []
        explained: set[Pair] = set()
        for claim in claims:
            # A branch's later claims build on its earlier ones, so most of those add nothing.
            news = (claim.pairs & text.pairs) - before - explained
            if not news and claim.blob != target.blob and claim.identity != target.identity:
                continue
            explained |= news
            source = self._claims.source(claim)
            if claim.blob == target.blob and len(source.keys) == len(text.keys):
                known = [n for n in wanted if source.origins[n] is not None]
                found.append(Block(range(len(text.keys)), 0, source, known))
            else:
                found += (b for b in blocks(text, wanted, starts, source) if is_evidence(b, claim))
        return assign(found)


def unmerged(repo: Repo, claims: Iterable[Claim], head: str) -> set[str]:
    """Those of their commits that `head` lacks. Only such a one can be rewritten in it."""
    commits = {claim.commit for claim in claims}
    if not commits or not head:
        return commits
    listing = repo.text("cat-file", "--batch-check", input="\n".join(commits).encode())
    here = {row.split()[0] for row in listing.split("\n") if " commit " in row}
    asked = "\n".join([*here, f"^{head}"]).encode()
    outside = repo.text("rev-list", "--stdin", input=asked).split() if here else ()
    return commits - here.difference(outside)
