"""Finding lines again in another place: after a move, a stash, a rebase or a squash.

Lines are matched in blocks, never alone, so a `}` or a `return None` goes with its neighbours.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from gitsentry.changes.lines import Text

CONTEXT = 2  # lines kept on each side of those that matter
_REACH = 3  # a block is sought from this far around a line
_RARE = 4  # a line that the source has more often cannot start a block


class Source:
    """A file of which only some lines are known. Lines count from 1, as in `Text`.

    A key of None is an unknown line. An origin of None is a line that is only context; an empty
    one is a line that no agent is known to have written.
    """

    def __init__(self, keys: Sequence[int | None], origins: Sequence[str | None]) -> None:
        self.keys = keys
        self.origins = origins

    def places(self, keys: Container[object]) -> dict[int, list[int]]:
        """Where it has the lines with these keys."""
        found: dict[int, list[int]] = defaultdict(list)
        for number in compress(count(), map(keys.__contains__, self.keys)):
            found[self.keys[number] or 0].append(number)
        return found


class Block(NamedTuple):
    span: range  # in the text, with the context that matches too
    shift: int  # from there to the source
    source: Source
    taken: list[int]  # the wanted lines in it that the source can explain

    @property
    def is_whole(self) -> bool:
        """Whether it has all of a stretch that the source can explain, and not just its end."""
        origins, first, last = self.source.origins, self.span.start, self.span.stop - 1
        beyond = ((first, first - 1), (last, last + 1))
        return all(
            origins[n + self.shift] is None or origins[m + self.shift] is None for n, m in beyond
        )


def around(numbers: Iterable[int], length: int, reach: int = CONTEXT) -> list[int]:
    """These lines and their neighbours, the two edges included."""
    near = {number + step for number in numbers for step in range(-reach, reach + 1)}
    return sorted(number for number in near if 0 <= number <= length + 1)


def seeds(text: Text, wanted: Iterable[int]) -> dict[int, list[int]]:
    """The lines from which `blocks` starts, by their key."""
    found = defaultdict(list)
    for number in around(wanted, len(text), _REACH):
        found[text.keys[number]].append(number)
    return found


def blocks(
    text: Text, wanted: Collection[int], starts: dict[int, list[int]], source: Source
) -> Iterator[Block]:
    """Each longest stretch that both have, if it explains a wanted line."""
    ours, theirs = text.keys, source.keys
    seen: set[tuple[int, int]] = set()
    for key, places in source.places(starts).items():
        if len(places) > _RARE:
            continue
        for number, shift in ((n, place - n) for n in starts[key] for place in places):
            if (number, shift) in seen:
                continue
            first, last = number, number + 1
            lowest, highest = max(0, -shift), min(len(ours), len(theirs) - shift)
            while first > lowest and ours[first - 1] == theirs[first - 1 + shift]:
                first -= 1
            while last < highest and ours[last] == theirs[last + shift]:
                last += 1
            span = range(first, last)
            seen.update((n, shift) for n in span)
            if taken := [n for n in span if n in wanted and source.origins[n + shift] is not None]:
                yield Block(span, shift, source, taken)


def assign(found: Iterable[Block]) -> dict[int, str]:
    """Each line's origin by the longest block, or the first. No source line serves twice."""
    origins: dict[int, str] = {}
    used: set[tuple[Source, int]] = set()
    for block in sorted(found, key=lambda block: -len(block.span)):
        for number in block.taken:
            place = (block.source, number + block.shift)
            if number not in origins and place not in used:
                used.add(place)
                origins[number] = block.source.origins[place[1]] or ""
    return origins
