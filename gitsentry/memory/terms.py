"""The terms on which a record holds: its window, its conditions and what it replaces."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from gitsentry.base.patterns import covers
from gitsentry.brain.record import Record


class Conditions(NamedTuple):
    """Each list that is not empty must have a match."""

    paths: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    phases: tuple[str, ...] = ()

    def met(self, paths: Collection[str], tags: Collection[str], phases: Collection[str]) -> bool:
        return (
            (not self.paths or any(covers(glob, path) for glob in self.paths for path in paths))
            and (not self.tags or any(tag.casefold() in tags for tag in self.tags))
            and (not self.phases or any(phase.casefold() in phases for phase in self.phases))
        )


def listed(data: Mapping[str, Any], name: str) -> tuple[str, ...]:
    """A list of text in a record's data. Records come from elsewhere too, in any shape."""
    value = data.get(name)
    return tuple(v for v in value if isinstance(v, str)) if isinstance(value, list | tuple) else ()


def conditions(record: Record) -> Conditions:
    when = record.data.get("when")
    return Conditions(*(listed(when, n) for n in Conditions._fields if isinstance(when, dict)))


def starts(record: Record) -> str:
    return str(record.data.get("valid_from") or record.time)


def ends(record: Record) -> str:
    return str(record.data.get("valid_until") or "")


def is_binding(record: Record) -> bool:
    return record.data.get("must_apply") is True


def with_folders(path: str) -> list[str]:
    """`a/b/c`, `a/b`, `a`."""
    parts = path.split("/")
    return ["/".join(parts[:n]) for n in range(len(parts), 0, -1)]
