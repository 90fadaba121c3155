"""Searching the brain."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from gitsentry.base import clock, disk
from gitsentry.base.dates import boundary
from gitsentry.base.errors import SentryError
from gitsentry.base.text import plural
from gitsentry.brain.kinds import AUDIT_KINDS, named_kinds
from gitsentry.brain.record import SEVERITIES
from gitsentry.memory.embedding.base import Embedder, ModelUnavailable
from gitsentry.memory.embedding.load import require_embedder
from gitsentry.memory.embedding.models import pull_on_first_use
from gitsentry.memory.feedback import usefulness
from gitsentry.memory.index.filters import Filter
from gitsentry.memory.index.local import LocalIndex
from gitsentry.memory.index.refresh import (
    Progress,
    catch_up,
    embed_backlog,
    embed_some,
    local_index,
)
from gitsentry.memory.index.settings import EMBED_LIMIT, INCLUDE_GLOBAL
from gitsentry.memory.new_commits import add_new_commits
from gitsentry.memory.ranking import search as ranking
from gitsentry.memory.ranking.hit import Hit as Hit
from gitsentry.memory.ranking.query import parse
from gitsentry.memory.remember import inside
from gitsentry.memory.renames import former_names, present_name, track
from gitsentry.memory.staleness import file_states, stale_reason
from gitsentry.project import Project

MAX_LIMIT = 1000
HOOK_SECONDS = 1.0  # of catching up by keyword
HOOK_EMBEDS = 4
_RATING_WEIGHT = 6  # the scores of good matches lie between about 10 and 20
_SPARE = 20  # further hits, which ratings may move up
_user_wide: "WeakKeyDictionary[Project, Project]" = WeakKeyDictionary()


class Results(NamedTuple):
    hits: list[Hit]
    notes: list[str]  # why the search was less than complete


def recall(project: Project, query: str, **options: Any) -> list[Hit]:
    """The best records for `query`, best first. The options are those of `search`."""
    return search(project, query, **options).hits


def search(
    project: Project,
    query: str,
    *,
    limit: int = 10,
    kinds: Iterable[str] = (),
    severity: str = "",
    file: str = "",
    tag: str = "",
    session: str = "",
    author: str = "",
    since: str = "",
    until: str = "",
    as_of: str = "",
    team: bool = False,
    wait: bool = True,
    download: bool = False,
    progress: Progress | None = None,
) -> Results:
    """`severity` is one level, several with commas, or a level and above: `high+`.

    `file` is a file or folder, absolute or relative to the root. Times take any unambiguous
    spelling, or an age such as `7d`. A hook passes `wait=False`, which leaves any backlog to
    the background. `download` allows the model to be fetched.
    """
    if not 0 <= limit <= MAX_LIMIT:
        raise SentryError(f"a search returns from 0 to {MAX_LIMIT:,} records, not {limit:,}")
    wanted = Filter(
        clock.iso(),
        named_kinds(kinds),
        _severities(severity),
        _files(project, file),
        tag.strip(),
        session.strip(),
        author.strip(),
        boundary(since),
        boundary(until, end=True),
        boundary(as_of, end=True),
    )
    if wait:
        add_new_commits(project)
    brains = [] if team else _brains(project)
    if not (query.strip() and limit and (brains or team)):
        return Results([], [])
    if download:
        pull_on_first_use(project)

    def run(model: Embedder | None) -> Results:
        if team:
            from gitsentry.memory.team.search import search_team

            return Results(*search_team(project, query, model, wanted, limit))
        return _search_local(project, brains, query, model, wanted, limit, wait, progress)

    try:
        results = run(require_embedder(project))
    except ModelUnavailable as error:
        results = run(None)
        results.notes.append(f"Searched by keyword only: {error}")
    if wanted.kinds and not (results.hits or team):
        held = sorted({kind for brain in brains for kind in brain.catalog.counts()})
        if held and set(held).isdisjoint(wanted.kinds):
            results.notes.append(f"No record is of that kind. There are: {', '.join(held[:30])}.")
    return results._replace(hits=_with_staleness(project, results.hits))


def _search_local(
    project: Project,
    brains: Sequence[Project],
    text: str,
    model: Embedder | None,
    wanted: Filter,
    limit: int,
    wait: bool,
    progress: Progress | None,
) -> Results:
    query = parse(text, clock.epoch(wanted.as_of or wanted.now))
    parts = sorted({kind in AUDIT_KINDS for kind in wanted.kinds} or {False})
    ratings = {id: value for brain in brains for id, value in usefulness(brain).items()}
    for _ in range(2):
        indexes, notes = list[LocalIndex](), list[str]()
        for brain in brains:
            indexes += filter(None, (_level_index(brain, audit, wait) for audit in parts))
            # The user-wide index keeps its model when one repository has chosen another.
            shared = brain is not project and local_index(brain).model()
            if model and False in parts and shared in (False, "", model.name):
                notes += _embed(brain, model, wait, progress)
        generations = [index.cursor().generation for index in indexes]
        hits = ranking.search(indexes, query, model, wanted, limit + min(len(ratings), _SPARE))
        # A file that proved corrupt on the way was replaced by an empty one.
        if all(generations) and generations == [index.cursor().generation for index in indexes]:
            break
    return Results(_rated(hits, ratings)[:limit], notes)


def _rated(hits: list[Hit], ratings: dict[str, float]) -> list[Hit]:
    rated = (
        hit._replace(useful=useful, score=round(hit.score + _RATING_WEIGHT * useful, 4))
        if (useful := ratings.get(hit.id))
        else hit
        for hit in hits
    )
    return sorted(rated, key=lambda hit: -hit.score)


def _level_index(brain: Project, audit: bool, wait: bool) -> LocalIndex | None:
    """None rather than one that is behind, since that could show what was forgotten since."""
    if wait:
        index = catch_up(brain, audit)
        index.scrub()
        return index
    position = brain.catalog.position()
    index = catch_up(brain, audit, HOOK_SECONDS)
    reached = index.cursor()
    if reached.generation == position[0] and reached.arrival >= position[1]:
        return index
    brain.maintain_soon()
    return None


def _embed(brain: Project, model: Embedder, wait: bool, progress: Progress | None) -> list[str]:
    backlog = local_index(brain).backlog(model.name)
    if backlog and wait and backlog <= brain.settings.get(EMBED_LIMIT):
        embed_backlog(brain, model, progress)
        return []
    if 0 < backlog <= HOOK_EMBEDS and model.local:
        with suppress(disk.Busy):
            backlog -= embed_some(brain, model, HOOK_EMBEDS)
    if not backlog:
        return []
    with suppress(disk.Busy), disk.locked(brain.path("embed.lock"), timeout=0):
        brain.maintain_soon()
    return [
        f"{plural(backlog, 'record')} can be found only by keyword until embedded. "
        "`git sentry reindex --update` waits for that."
    ]


def _brains(project: Project) -> list[Project]:
    brains = [project]
    if not project.is_global and project.settings.get(INCLUDE_GLOBAL):
        if project not in _user_wide:
            _user_wide[project] = Project.user_wide(lenient=True)
        brains.append(_user_wide[project])
    return [brain for brain in brains if brain.store.exists]


def _severities(text: str) -> tuple[str, ...]:
    chosen: list[str] = []
    for word in text.lower().replace(",", " ").split():
        if (level := word.removesuffix("+")) not in SEVERITIES:
            remedy = f"Use {', '.join(SEVERITIES)}, or high+ for high and above."
            raise SentryError(f"{word!r} is not a severity", remedy)
        chosen += SEVERITIES[SEVERITIES.index(level) :] if word != level else [level]
    return tuple(chosen)


def _files(project: Project, file: str) -> tuple[str, ...]:
    if not file:
        return ()
    if not project.is_global and os.path.realpath(os.path.join(project.repo.root, file)) == (
        project.repo.root
    ):
        return ()
    path = inside(project, file)
    track(project)
    present = present_name(project, path) if project.store.exists else path
    return tuple({path, present, *former_names(project, present)})


def _with_staleness(project: Project, hits: list[Hit]) -> list[Hit]:
    if not any(hit.record.files and hit.source == "project" for hit in hits):
        return hits
    track(project)
    return [
        hit._replace(stale=stale_reason(file_states(project, hit.record)))
        if hit.source == "project"
        else hit
        for hit in hits
    ]
