"""Whether a match is worth the agent's attention. Pure functions of the evidence."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gitsentry.routing.vectors import Leaning

WORDS_WEIGHT = 0.1
# A guide with many near twins is close to every request on its theme, whatever is asked.
USUAL_CROWDING = 0.4
NEAR_BEST = 0.2  # how far behind the best of its type an item may be


class Evidence(NamedTuple):
    similarity: float | None  # None without a vector
    coverage: float  # the share of the request's terms that it holds, rare ones counting more
    matched: int  # how many terms those are
    named: bool = False  # the request spells out its name, or an identifier in it


def chance_in_crowd(crowding: float) -> float:
    """The similarity that the closest of a guide's near twins reaches by luck."""
    return 0.6 * max(crowding - USUAL_CROWDING, 0)


def margin(evidence: Evidence, leaning: "Leaning | None", chance: float) -> float:
    """Relevant from 0 up.

    No cosine is enough by itself: a prompt that reads like small talk or everyday life needs a
    far closer match than one that reads like work.
    """
    in_words = by_words(evidence) - (0 if evidence.named else chance / 4)
    if evidence.similarity is None or leaning is None:
        return in_words
    needed = 0.17 + chance + 0.25 * leaning.idle - 0.2 * leaning.work
    by_meaning = leaning.scaled(evidence.similarity) - needed
    if evidence.named or (evidence.matched > 1 and leaning.work > 0):
        return max(by_meaning, in_words)
    return by_meaning


def by_words(evidence: Evidence) -> float:
    """One shared word is chance, unless it is a name. A long prompt is never mostly matched."""
    if evidence.named:
        return max(0.05, evidence.coverage / 4)
    needed = {0: 2, 1: 0.9, 2: 0.35, 3: 0.25}.get(evidence.matched, 0.2)
    return (min(evidence.coverage, 1) - needed) / 4
