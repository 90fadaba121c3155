"""`wake`: one short list for the start of a session."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from gitsentry.base.text import one_line, printable, some
from gitsentry.config.general import CONTEXT_HEALTH, EVERYTHING
from gitsentry.continuity.handoff import arrive, render
from gitsentry.continuity.handoff.arrive import Delivery
from gitsentry.continuity.wake import items
from gitsentry.continuity.wake.items import URGENCY, Item, guarded
from gitsentry.continuity.wake.settings import MAX_TOKENS
from gitsentry.project import Project
from gitsentry.routing.delivery import Context

CHARACTERS_PER_TOKEN = 3.5
ITEM_WIDTH = 360
MOST_HANDOFFS = 3
_FRAME = 70  # the heading, and the line that says how much was left out


class Briefing(NamedTuple):
    items: list[Item]
    omitted: int = 0

    def __str__(self) -> str:
        lines = [f"- {item.text}" for item in self.items]
        if self.omitted:
            lines.append(f"- {self.omitted} more: `git sentry wake --all`")
        return printable("\n".join(lines)) or "clean"

    def as_json(self) -> dict[str, Any]:
        return {"clean": not self.items, **self._asdict()}


def gather(
    project: Project,
    *,
    session: str = "",
    source: str = "",
    checks: Mapping[str, Callable[[], Iterable[Item]]] = {},
    host_notes: Sequence[str] = (),
    everything: bool = False,
) -> Briefing:
    """`source` is given by a hook, and says why the session starts; then the level applies."""
    level = project.level if source else EVERYTHING
    handoffs: list[Delivery] = []

    def sessions() -> Iterator[Item]:
        recorded = project.level >= CONTEXT_HEALTH and source != "compact"
        if recorded and arrive.recover(project, session) and session:
            yield Item("session", "Another session is at work here: some changes may be its own.")

    def handed_over() -> Iterator[Item]:
        manual_only = level < CONTEXT_HEALTH
        handoffs.extend(arrive.deliveries(project, session, source, manual_only=manual_only))
        if source == "compact":
            return
        if other := None if handoffs else arrive.forked_from(project):
            how = f"`git sentry handoff --show {other.id}`"
            yield Item("session", f"{other.branch} has a handoff at this same commit: {how}")
        waiting = [h for h in arrive.waiting_elsewhere(project) if h != other]
        if named := [f"{h.branch} ({h.id})" for h in waiting if h.has_note or not manual_only]:
            how = "`git sentry handoff --show ID`"
            yield Item("session", f"Handoffs wait on other branches: {some(named, 3)}: {how}")

    sources: dict[str, Callable[[], Iterable[Item]]]
    sources = {"other sessions": sessions, "handoffs": handed_over}
    sources["save points"] = partial(items.protection, project)
    if level >= EVERYTHING:
        sources |= {
            "facts": partial(items.facts, project),
            "lessons": partial(items.lessons, project, session),
            "counters": partial(items.counters, project),
            "data files": partial(items.data, project),
            "notes": partial(items.notes, project, host_notes),
        }
    if project.is_global:
        for of_a_repository in ("other sessions", "handoffs", "data files", "notes"):
            sources.pop(of_a_repository, None)
    sources |= checks
    found = [item for what, find in sources.items() for item in guarded(what, find)]
    if source == "resume":  # the conversation still holds what it was told, or said itself
        told = Context(project, session).told()
        found = [item for item in found if item.id not in told]
    if everything:
        found += (Item("handoff", render.brief(*d, room=10**6), d.handoff.id) for d in handoffs)
        return Briefing(_by_urgency(found))
    return fit(found, handoffs, int(project.settings.get(MAX_TOKENS) * CHARACTERS_PER_TOKEN))


def fit(found: Sequence[Item], handoffs: Sequence[Delivery], room: int) -> Briefing:
    """Handoffs get up to half the room, and whatever the rest leave."""
    room -= _FRAME
    shown = list(handoffs[: max(1, min(MOST_HANDOFFS, room // 500))])
    sizes = {delivery.handoff.id: len(render.brief(*delivery, room=room)) for delivery in shown}
    reserved = min(sum(sizes.values()), room // 2)
    # The first of each kind comes before the second of any, except that facts come in threes.
    places, seen, kept = [], Counter[str](), []
    for item in _by_urgency(found):
        places.append(
            (seen[item.kind] // (3 if item.kind in ("must_apply", "lesson") else 1), item)
        )
        seen[item.kind] += 1
    for _, item in sorted(places, key=lambda place: place[0]):
        text = one_line(item.text, ITEM_WIDTH)
        if len(text) + 3 <= room - reserved:
            room -= len(text) + 3
            kept.append(Item(item.kind, text, item.id * (len(item.text) <= ITEM_WIDTH)))
    briefs = {}
    for left, delivery in zip(
        range(len(shown), 0, -1), sorted(shown, key=lambda d: sizes[d.handoff.id]), strict=True
    ):
        briefs[delivery.handoff.id] = text = render.brief(*delivery, room=room // left)
        room -= len(text) + 3
    kept += (Item("handoff", briefs[id], id) for id in sizes)
    return Briefing(_by_urgency(kept), len(found) + len(handoffs) - len(kept))


def _by_urgency(found: Sequence[Item]) -> list[Item]:
    return sorted(found, key=lambda item: URGENCY.index(item.kind))
