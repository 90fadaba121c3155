"""Bringing changes and origins up to date. Hooks only take notes; whoever asks does this work."""

from collections.abc import Sequence

from gitsentry.brain.record import Record
from gitsentry.changes import calls, commits, database, timeline
from gitsentry.changes.claims import Claims
from gitsentry.changes.places import Place, places
from gitsentry.changes.tracking import Tracker
from gitsentry.project import Project
from gitsentry.savepoints import points
from gitsentry.savepoints.checkpoint import checkpoint


def save_present(project: Project) -> None:
    """What changed since the newest save point is a change too."""
    if project.store.exists:
        checkpoint(project, reason="look")


def settle_changes(project: Project, *, patient: bool = False) -> None:
    """The causes alone. See `timeline.catch_up` for `patient`."""
    if project.store.exists:
        with database.catching_up(project):
            for place in places(project):
                timeline.catch_up(project, place, patient=patient)


def settle(project: Project, *, patient: bool = False, timeout: float = 600) -> Claims:
    """The causes, the origins of lines, and the claims of new commits."""
    claims = Claims(project)
    if project.store.exists:
        with database.catching_up(project, timeout):
            for place in places(project):
                _settle(project, place, claims, patient)
    return claims


def _settle(project: Project, place: Place, claims: Claims, patient: bool) -> None:
    name, stamp = f"commits {place.key}", place.stamp
    is_new = stamp is None or stamp != database.cursor(project, name)
    if is_new and place.project and not patient and _is_behind(place.project):
        save_present(place.project)  # a commit may hold what no save point has seen
    timeline.catch_up(project, place, patient=patient)
    tracker = Tracker(project, place.key, claims)
    if is_new:
        made = commits.unclaimed(project, place)
        # The others may hold the work of a call that is still running.
        waits = patient and calls.under_way(project, place.key)
        reached = database.cursor(project, f"changes {place.key}") or 0
        ready = [one for one in made if not waits or one.order <= reached]
        _claim(project, place, ready, tracker, claims)
        if ready == made:
            database.execute(project, [database.move_cursor(name, stamp)])
    tracker.advance()


def _is_behind(project: Project) -> bool:
    last = points.latest(project)
    return last is not None and last.head != project.repo.head().commit


def _claim(
    project: Project, place: Place, made: Sequence[commits.Made], tracker: Tracker, claims: Claims
) -> None:
    """In step with the changes, since a later change may move the lines of an earlier commit."""
    known = commits.read(project.repo, [one.commit for one in made])
    present = [one for one in made if one.commit in known]
    changed = commits.files_of(project.repo, [known[one.commit] for one in present])
    records: list[Record] = []
    for one, files in zip(present, changed, strict=True):
        tracker.advance(one.order)
        for record in commits.claims_of(project, place.key, one, known[one.commit], files, claims):
            claims.add(record)
            records.append(record)
    project.ledger.extend(records, clean=True)
    written = {step[-1] for record in records for step in record.data["steps"]}
    unexplained = "INSERT OR IGNORE INTO unexplained SELECT id FROM changes WHERE id = ?"
    statements = [("INSERT OR IGNORE INTO commits VALUES (?)", (one.commit,)) for one in made]
    database.execute(project, [*statements, *((unexplained, (id,)) for id in written)])
