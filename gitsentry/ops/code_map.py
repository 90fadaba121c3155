"""The code map: the files for a task, a symbol's uses, and a map of the repository."""

from functools import cache, partial
from typing import Any

from gitsentry.base.errors import SentryError
from gitsentry.base.plain import plain
from gitsentry.base.scrub import scrub
from gitsentry.code import locate as locating
from gitsentry.code import symbol as symbols
from gitsentry.code.index import Index, with_current
from gitsentry.code.overview import overview
from gitsentry.detect.redaction import redact
from gitsentry.guard.permissions import may_read
from gitsentry.project import Project
from gitsentry.routing.code_ties import past_work, ties

FILES = 10
MAP_TOKENS = 1000
_LEAST_TOKENS, _MOST_TOKENS = 20, 50_000
Json = dict[str, Any]


def locate(project: Project, text: str, limit: int = FILES) -> list[Json]:
    """The files that a task or traceback is about, best first."""
    text, allowed = project.redact(text), may_read(project)
    sessions = cache(lambda: past_work(project, text))

    def work(index: Index) -> list[Json]:
        found = locating.locate(index, text, limit, sessions=sessions(), allowed=allowed)
        tied = ties(project, [hit.path for hit in found])
        listed = [
            {
                "path": hit.path,
                "score": hit.score,
                "symbols": [symbol.name for symbol in hit.symbols],
                "lines": [[symbol.line, symbol.end] for symbol in hit.symbols],
                "reasons": hit.reasons,
                "tests": hit.tests,
                **tied[hit.path]._asdict(),
            }
            for hit in found
        ]
        return _redacted(project, listed)

    return with_current(project, work)


def repository_map(project: Project, max_tokens: int = MAP_TOKENS) -> Json:
    """`text` is the map, and `files` has its entries, best first."""
    if not _LEAST_TOKENS <= max_tokens <= _MOST_TOKENS:
        raise SentryError(
            f"a map takes from {_LEAST_TOKENS} to {_MOST_TOKENS:,} tokens, not {max_tokens:,}"
        )
    allowed = may_read(project)
    found = with_current(project, lambda index: overview(index, max_tokens, allowed))
    return _redacted(project, [{"text": found.text, "files": plain(found.entries)}])[0]


def symbol(project: Project, name: str) -> Json:
    """A name's definitions with their callees, and its references."""
    allowed = may_read(project)

    def work(index: Index) -> Json:
        found = symbols.symbol(index, name)
        definitions = [
            entry._replace(callees=[callee for callee in entry.callees if allowed(callee.path)])
            for entry in found.definitions
            if allowed(entry.path)
        ]
        references = [entry for entry in found.references if allowed(entry.path)]
        return {
            "definitions": _redacted(project, plain(definitions)),
            "references": _redacted(project, plain(references)),
            "skipped": dict(index.skipped()),
        }

    return with_current(project, work)


def _redacted(project: Project, entries: list[Json]) -> list[Json]:
    redacted: list[Json] = scrub(entries, cache(partial(redact, rules=project.secret_rules())))
    return redacted
