"""`rules lint`: what makes an instruction file less likely to be followed."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line
from gitsentry.config.settings import POLICY_FILE
from gitsentry.orders import documents, meaning, prose
from gitsentry.orders.mentions import missing_paths
from gitsentry.orders.prose import Sentence
from gitsentry.orders.rule import declared
from gitsentry.orders.settings import MAX_LINES
from gitsentry.project import Project

MAX_BYTES = 32 << 10  # Codex, by default, reads no further
_VAGUE = re.compile(
    r"\b(?:(?:as|if|when|where|whenever|wherever) (?:needed|necessary|appropriate|possible)"
    r"|best practices?|(?:clean|good|nice|high[- ]quality|maintainable|readable) code|try to"
    r"|be careful|properly|appropriate(?:ly)?|reasonabl[ey]|common sense|(?:best|your) judge?ment"
    r"|(?:it|that) makes sense|not too \w+|and so on|do the right thing|maybe|probably|ideally)\b",
    re.IGNORECASE,
)


class Finding(NamedTuple):
    path: str
    line: int
    kind: str  # size, contradiction, vague, duplicate, missing-path, invalid
    message: str


def lint(project: Project, paths: list[str] | None = None) -> list[Finding]:
    """Check the root-relative `paths`, or else every instruction file and the declared rules."""
    repo, files = project.repo, documents.all_files(project.repo)
    findings = (
        [] if paths else [Finding(POLICY_FILE, 0, "invalid", p) for p in declared(project)[1]]
    )
    scopes: dict[str, list[Sentence]] = defaultdict(list)
    seen = set()
    for path in paths or documents.instruction_files(repo, files):
        try:
            text = prose.read(repo, path)
        except SentryError as error:
            findings.append(Finding(path, 0, "invalid", str(error).replace(repo.root + os.sep, "")))
            continue
        findings += _size(path, text, project.settings.get(MAX_LINES))
        if (copy := (documents.scope(path), text)) not in seen:  # kept for another agent
            seen.add(copy)
            scopes[copy[0]] += prose.sentences(path, project.redact(text))
    for sentences in scopes.values():
        orders = [sentence for sentence in sentences if sentence.is_order]
        findings += [*_vague(orders), *_duplicates(orders), *_contradictions(orders)]
    everything = [sentence for sentences in scopes.values() for sentence in sentences]
    for sentence, path in missing_paths(repo, files, everything):
        findings.append(_at(sentence, "missing-path", f"{path} does not exist"))
    return sorted(
        finding._replace(message=project.redact(finding.message)) for finding in set(findings)
    )


def _size(path: str, text: str, budget: int) -> Iterator[Finding]:
    advice = "every session loads it, so move detail into files that are read on demand"
    if (lines := len(text.rstrip().splitlines())) > budget:
        yield Finding(path, 0, "size", f"{lines:,} lines, over the budget of {budget}: {advice}")
    elif len(text.encode()) > MAX_BYTES:
        yield Finding(path, 0, "size", f"over {MAX_BYTES >> 10} KB: {advice}")


def _vague(orders: list[Sentence]) -> Iterator[Finding]:
    for order in orders:
        if found := _VAGUE.search(re.sub("`[^`]*`", "", order.text)):
            yield _at(order, "vague", f'"{found[0]}" cannot be checked: say what, when or how much')


def _duplicates(orders: list[Sentence]) -> Iterator[Finding]:
    first: dict[object, Sentence] = {}
    for order in orders:
        claims = tuple(meaning.claims(order))
        # A line that ends in a colon introduces what follows, which differs.
        whole = claims and not order.text.endswith(":")
        if whole and (earlier := first.setdefault(claims, order)) is not order:
            yield _at(order, "duplicate", f"repeats {_quoted(earlier)}")


def _contradictions(orders: list[Sentence]) -> Iterator[Finding]:
    claims = [(order, claim) for order in orders for claim in meaning.claims(order)]
    banned = {(frozenset(c.words), c.setting): (order, c) for order, c in claims if not c.wanted}
    chosen: dict[object, tuple[Sentence, object]] = {}
    for order, claim in claims:
        rivals = []
        for matter, choice in meaning.choices(claim):
            earlier, its_choice = chosen.setdefault(matter, (order, choice))
            rivals += [earlier] if its_choice != choice else []
        # A ban contradicts an order to do the same thing, or a narrower case of it.
        for size in range(len(claim.words) - 2, len(claim.words) + 1):
            if claim.wanted and size > 0 and len(claim.words) <= 12:
                for words in combinations(claim.words, size):
                    ban = banned.get((frozenset(words), claim.setting))
                    if ban and (size == len(claim.words) or ban[1].words[0] == claim.words[0]):
                        rivals.append(ban[0])
        for rival in rivals:
            if rival is not order:
                yield _at(max(order, rival), "contradiction", _against(min(order, rival)))


def _against(order: Sentence) -> str:
    return f"contradicts {_quoted(order)}"


def _quoted(order: Sentence) -> str:
    return f'{order.path}:{order.line}, "{one_line(order.text, 70)}"'


def _at(sentence: Sentence, kind: str, message: str) -> Finding:
    return Finding(sentence.path, sentence.line, kind, message)
