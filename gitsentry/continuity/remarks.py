"""What a person's prompts suggest without asking for it: corrections, and facts that recur."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitsentry.base.words import terms
from gitsentry.continuity.statements import corrections_in, facts_in
from gitsentry.recorder.model import Prompt

_ALIKE = 0.7


class Remark(NamedTuple):
    text: str  # as it was first said
    last: str
    sessions: tuple[str, ...]


class _Said(NamedTuple):
    text: str
    terms: frozenset[str]
    session: str
    prompt: Prompt


def remarks(prompts: Iterable[tuple[str, Prompt]]) -> Iterator[Remark]:
    """`prompts` are (session, prompt), oldest first."""
    corrections, facts = list[_Said](), list[_Said]()
    for session, prompt in prompts:
        for said, find in ((corrections, corrections_in), (facts, facts_in)):
            said += (_Said(t, frozenset(terms(t)), session, prompt) for t in find(prompt.text))
    for group in (*_alike(corrections), *filter(_recurs, _alike(facts))):
        sessions = tuple(dict.fromkeys(said.session for said in group))
        yield Remark(group[0].text, group[-1].prompt.time, sessions)


def _recurs(group: list[_Said]) -> bool:
    """One prompt that is sent again to a fresh session is a second try, not a second telling."""
    sessions, prompts = {said.session for said in group}, {said.prompt.text for said in group}
    return len(sessions) > 2 or (len(sessions) == 2 and len(prompts) > 1)


def _alike(statements: list[_Said]) -> list[list[_Said]]:
    groups: list[list[_Said]] = []
    holding = defaultdict[str, list[list[_Said]]](list)  # a term -> the groups whose first has it
    for said in statements:
        rarest = sorted(said.terms, key=lambda term: len(holding[term]))
        near = (group for term in rarest[: len(rarest) // 2 + 1] for group in holding[term])
        for group in near:
            if len(said.terms & group[0].terms) >= _ALIKE * len(said.terms | group[0].terms):
                group.append(said)
                break
        else:
            groups.append([said])
            for term in said.terms:
                holding[term].append(groups[-1])
    return groups
