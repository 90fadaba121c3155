"""Which records a search may return, as SQL that both indexes understand."""

from typing import NamedTuple

from gitsentry.memory.index.document import MAX_NAME, storable


class Filter(NamedTuple):
    """Times are in the stored form. Empty fields allow everything."""

    now: str
    kinds: tuple[str, ...] = ()
    severities: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # any of these files, or anything in these folders
    tag: str = ""
    session: str = ""
    author: str = ""
    since: str = ""
    until: str = ""
    as_of: str = ""

    @property
    def narrow(self) -> bool:
        return any(self[1:])


class Dialect(NamedTuple):
    mark: str  # a parameter
    find: str  # the function that gives a substring's position
    same_brain: str  # ties an ending `e` to a document `d`


def condition(wanted: Filter, dialect: Dialect) -> tuple[str, list[str]]:
    """A WHERE clause over `documents d`, and its parameters."""
    # Without `as_of`, a record's own time counts for nothing: another machine's clock may be ahead.
    start = "coalesce(nullif({0}.valid_from, ''), {0}.time)" if wanted.as_of else "{0}.valid_from"
    ended = f"SELECT 1 FROM endings e WHERE e.target = d.id{dialect.same_brain}"
    clauses = [
        f"{start.format('d')} <= ? AND d.valid_until > ?",
        f"NOT EXISTS ({ended} AND {start.format('e')} <= ?)",
    ]
    values = [wanted.as_of or wanted.now] * 3

    def any_of(test: str, *options: str) -> None:
        if given := [storable(option) for option in options if option]:
            clauses.append(f"({' OR '.join([test] * len(given))})")
            values.extend(given)

    any_of("d.kind = ?", *wanted.kinds)
    any_of("d.severity = ?", *wanted.severities)
    any_of("d.session = ?", wanted.session[:MAX_NAME])
    any_of("lower(d.author) = lower(?)", wanted.author)
    any_of("d.time >= ?", wanted.since)
    any_of("d.time < ?", wanted.until)
    any_of(f"{dialect.find}(d.tags, ?) > 0", wanted.tag and f"\n{wanted.tag.casefold()}\n")
    any_of(f"{dialect.find}(d.files, ?) > 0", *(f"\n{f}{e}" for f in wanted.files for e in "\n/"))
    return " AND ".join(clauses).replace("?", dialect.mark), values
