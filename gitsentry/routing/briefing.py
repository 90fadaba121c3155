"""The last route, and what routing has saved so far."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.base.text import one_line
from gitsentry.memory.facts import brains, current
from gitsentry.project import Project
from gitsentry.routing.label import Item


class Briefing(NamedTuple):
    time: str = ""  # of the last route that found something
    request: str = ""
    items: tuple[Item, ...] = ()
    tokens: int = 0
    library_tokens: int = 0
    tokens_saved: int = 0  # by that route, against listing the whole library
    routes: int = 0
    silent_routes: int = 0
    total_tokens: int = 0


def note_route(
    project: Project, request: str, items: Sequence[Item], tokens: int, library_tokens: int
) -> None:
    """A record's text is not kept here, so that erasing the record leaves no copy."""
    with project.state("briefing").edit() as state:
        state["asked"] = clock.iso()
        state["routes"] = state.get("routes", 0) + 1
        state["silent_routes"] = state.get("silent_routes", 0) + (not items)
        state["total_tokens"] = state.get("total_tokens", 0) + tokens
        if items:
            state["last"] = {
                "time": clock.iso(),
                "request": one_line(project.redact(request), 100),
                "items": [i if i.path else i._replace(text="", notes=()) for i in items],
                "tokens": tokens,
                "library_tokens": library_tokens,
            }


def drop_request(project: Project) -> None:
    with project.state("briefing").edit() as state:
        state.get("last", {}).pop("request", None)


def briefing(project: Project) -> Briefing:
    state = project.state("briefing").read() if os.path.isdir(project.home) else {}
    last = state.get("last", {})
    items = [Item(*fields) for fields in last.get("items", ())]
    texts = {
        record.id: one_line(record.text, 300)
        for brain in brains(project)
        for record in current(brain, brain.catalog.get_many(item.id for item in items).values())
    }
    shown = tuple(
        item if item.path else item._replace(text=texts.get(item.id, "(no longer in force)"))
        for item in items
    )
    saved = max(0, last.get("library_tokens", 0) - last.get("tokens", 0))
    totals = {name: state.get(name, 0) for name in Briefing._fields[-3:]}
    return Briefing(**last | totals | {"items": shown, "tokens_saved": saved})
