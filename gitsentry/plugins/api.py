"""What a plugin is written against."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import pluggy

from gitsentry.base.events import Event as Event
from gitsentry.base.events import Tool as Tool
from gitsentry.brain.record import Record as Record

hookimpl = pluggy.HookimplMarker("gitsentry")
_hookspec = pluggy.HookspecMarker("gitsentry")


class Context(NamedTuple):
    root: str  # of the working tree; `gitsentry.Brain.open(root)` opens its memory
    options: Mapping[str, str] = {}  # from `plugin enable NAME KEY=VALUE`


class Verdict(NamedTuple):
    """There is no way to allow: a monitor can only add to what the guard says."""

    action: Literal["note", "ask", "deny"]
    reason: str


class Finding(NamedTuple):
    path: str
    line: int
    rule: str
    advice: str


class Panel(NamedTuple):
    """A table. Every cell is shown as text."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float]]


class Hooks:
    @_hookspec
    def monitor(self, event: Event, context: Context) -> Verdict | None:
        """Judge a prompt or a tool call that is about to run."""

    @_hookspec
    def auditor(self, context: Context) -> Iterable[Finding] | None:
        """Add findings to `git sentry audit`."""

    @_hookspec
    def panel(self, context: Context) -> Panel | None:
        """Add a table to the dashboard."""

    @_hookspec
    def integration(self, records: Sequence[Record], context: Context) -> None:
        """Pass on new records. If this raises, they are offered again later."""
