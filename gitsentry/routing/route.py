"""The route: what an agent should have in front of it for one request."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice, zip_longest
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.words import terms
from gitsentry.brain.kinds import kinds_with
from gitsentry.memory.classify import tags_of, words
from gitsentry.memory.embedding.base import Embedder, ModelUnavailable
from gitsentry.memory.embedding.load import require_embedder
from gitsentry.memory.embedding.models import pull_on_first_use
from gitsentry.memory.facts import brains, must_apply
from gitsentry.memory.incidents import on_files
from gitsentry.memory.recall import Hit
from gitsentry.memory.remember import inside
from gitsentry.memory.settings import MAX_TOKENS, PHASE
from gitsentry.memory.terms import conditions
from gitsentry.project import Project
from gitsentry.routing.briefing import note_route
from gitsentry.routing.focus import with_focus
from gitsentry.routing.guides import applies, guide_item, matching_guides, rules_for
from gitsentry.routing.label import Item, item_for, pack, tokens_in
from gitsentry.routing.library import Library
from gitsentry.routing.listed import has_read, lists_guide
from gitsentry.routing.memories import HISTORY, Wording, matching_memories
from gitsentry.routing.relevance import NEAR_BEST
from gitsentry.routing.shorthand import spelled_out
from gitsentry.routing.vectors import Leaning, Progress, leaning, library_vectors

MOST = {"memory": 3, "skill": 3, "rule": 3, "subagent": 3}
MAX_REQUEST = 2000  # characters; the start and the end of a longer one are read
HOOK_EMBEDS = 64
HOOK_SECONDS = 1.5  # of reading skill files
FOCUS_DOUBT = 0.03  # a prompt may have left its session's goal behind


class Route(NamedTuple):
    text: str  # empty when nothing is relevant
    tokens: int
    items: list[Item]
    left_out: int  # relevant, but past the budget
    library_tokens: int  # what listing every skill, rule and subagent would cost
    notes: list[str]  # why the routing was less than complete


class Request(NamedTuple):
    text: str
    paths: list[str]
    tags: set[str]
    phases: set[str]
    host: str = ""
    session: str = ""


def route(
    project: Project,
    text: str,
    max_tokens: int | None = None,
    *,
    paths: Iterable[str] = (),
    tags: Iterable[str] = (),
    phase: str = "",
    told: Collection[str] = (),
    host: str = "",
    session: str = "",
    pointers: Sequence[Item] = (),
    wait: bool = True,
    download: bool = False,
    progress: Progress | None = None,
) -> Route:
    """Must-apply facts, then the best memories, skills, rules, subagents and `pointers` in turn.

    `paths` are absolute or from the root; `told` are ids to leave out. A hook passes `wait=False`,
    which leaves any backlog to the background. `download` allows the model to be fetched.
    What `host` loads by itself is left out, and a short request is read with its `session`'s goal.
    """
    if max_tokens is None:
        max_tokens = project.settings.get(MAX_TOKENS)
    if max_tokens < 1:
        raise SentryError(f"a route cannot fit in {max_tokens} tokens", "Allow at least 100.")
    request = _request(project, text, [inside(project, path) for path in paths], tags, phase)
    request = request._replace(host=host, session=session)
    facts = must_apply(project, request.paths, tags=request.tags, phases=request.phases)
    library, notes = Library(project), list[str]()
    if not library.absent and not library.refresh(*() if wait else (HOOK_SECONDS,)):
        project.maintain_soon()
    size = None if library.absent else library.size()
    if download and (size or _has_memories(project)):
        pull_on_first_use(project)
    incidents = [] if project.is_global else on_files(project, request.paths, stale=False)
    found = _search(
        project, library if size and size.guides else None, request, wait, progress, notes
    )
    tied = [item_for(project, record) for record in incidents[:2]]
    groups = [_best([*tied, *found] if type == "memory" else found, type) for type in MOST]
    in_turn = (item for row in zip_longest(*groups, pointers) for item in row if item)
    items = {item.id: item for item in (*(item_for(project, fact) for fact in facts), *in_turn)}
    packed = pack((item for item in items.values() if item.id not in told), max_tokens)
    tokens, listing = tokens_in(packed.text), size.tokens if size else 0
    result = Route(packed.text, tokens, packed.items, packed.left_out, listing, notes)
    note_route(project, request.text, result.items, result.tokens, result.library_tokens)
    return result


def prepare(project: Project) -> None:
    """Do the reading and embedding that a hook has no time for."""
    library = Library(project)
    guides = not library.absent and library.refresh() and library.size().guides
    if guides or _has_memories(project):
        with suppress(ModelUnavailable):
            model = require_embedder(project)
            _leaning(project, model, "", wait=True)
            if guides:
                library_vectors(library, model, None)


def has_material(project: Project) -> bool:
    """Whether a route would need the model."""
    library = Library(project)
    return _has_memories(project) or bool(not library.absent and library.size().guides)


def _request(
    project: Project, text: str, paths: Iterable[str], tags: Iterable[str], phase: str
) -> Request:
    if len(text) > MAX_REQUEST:  # whole words only, so that a secret is not cut in two
        half = MAX_REQUEST // 2
        text = " ".join([*text[:half].split()[:-1], *text[-half:].split()[1:]])
    said = words(text)
    spoken = {*said, *(word.removesuffix("s") for word in said), *text.casefold().split()}
    phase = phase or project.settings.get(PHASE)
    return Request(
        text.strip(),
        list(dict.fromkeys([*paths, *_paths_in(project, text)])),
        {*(tag.casefold() for tag in tags), *tags_of(text), *spoken},
        {phase.casefold()} if phase else spoken,
    )


def _paths_in(project: Project, text: str) -> Iterator[str]:
    names = (word.strip("@`'\"()[]<>,;!?").rstrip(".:") for word in text.split())
    paths = (
        n for n in names if re.search(r"/|\w\.[A-Za-z]", n) and "://" not in n and n.isprintable()
    )
    for name in () if project.is_global else islice(paths, 20):
        place = os.path.join(project.repo.root, re.sub(r"[:#]L?\d[\d:L-]*$", "", name))
        if relative := project.repo.relative(place):
            yield relative


def _search(
    project: Project,
    library: Library | None,
    request: Request,
    wait: bool,
    progress: Progress | None,
    notes: list[str],
) -> list[Item]:
    memories = _has_memories(project)
    focused = with_focus(project, request.session, request.text) if memories else ""
    if not (terms(focused or request.text) and (library or memories)):
        return []  # and the model is not loaded
    wordings = [Wording(request.text, None)]
    leaning = embedded = None
    spelled = spelled_out(request.text)
    try:
        model = require_embedder(project)
        leaning = _leaning(project, model, request.text, wait)
        wordings = [Wording(request.text, leaning)]
        if focused and leaning:
            wordings.append(Wording(focused, _leaning(project, model, focused, wait), FOCUS_DOUBT))
        most = None if wait else HOOK_EMBEDS * model.local
        if library and leaning and (vectors := library_vectors(library, model, most, progress)):
            embedded = (vectors, model.query(spelled), leaning)
        elif library or not leaning:
            project.maintain_soon()
    except ModelUnavailable as error:
        notes.append(f"Routed by keyword only: {error}")
    items = _memories(project, request, wordings, wait) if memories else []
    if library:
        root = "" if project.is_global else project.repo.root
        matches = [
            (guide, score)
            for guide, score in matching_guides(library, spelled, embedded)
            if not (guide.globs and request.paths) or applies(guide, request.paths)
        ]
        floor = min((score for guide, score in matches if guide.type == "rule"), default=0)
        matches += [(rule, floor) for rule in rules_for(library, request.paths)]
        listed = lists_guide(project, request.host, library.size().guides)
        items += (guide_item(guide, root, score) for guide, score in matches if not listed(guide))
    return items


def _leaning(project: Project, model: Embedder, text: str, wait: bool) -> Leaning | None:
    folder = os.path.join(project.home, "routing")
    return leaning(folder, model, model.query(text), embed=wait or model.local)


def _has_memories(project: Project) -> bool:
    kinds = kinds_with(writable=True, routed=True)
    return any(brain.catalog.find(kinds=kinds, limit=1) for brain in brains(project))


def _memories(
    project: Project, request: Request, wordings: list[Wording], wait: bool
) -> list[Item]:
    known = cache(lambda: has_read(project, request.host))

    def wanted(hit: Hit) -> bool:
        own = hit.kind in HISTORY and request.session and hit.record.session == request.session
        holds = conditions(hit.record).met(request.paths, request.tags, request.phases)
        return holds and not own and not known()(hit.record)

    return matching_memories(project, wordings, wanted, wait=wait)


def _best(items: Sequence[Item], type: str) -> list[Item]:
    """What was already told still takes its place, so that a repeat does not dig up worse ones."""
    own: dict[str, Item] = {}
    for item in items:
        if item.type == type:
            own.setdefault(item.id, item)
    best = max((item.score for item in own.values() if item.score != 1), default=0)
    return [item for item in own.values() if item.score >= best - NEAR_BEST][: MOST[type]]
