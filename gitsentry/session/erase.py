"""Erasing what was said and run in one session, wherever it is quoted."""

from gitsentry.brain.kinds import for_team, is_private
from gitsentry.brain.record import Record
from gitsentry.continuity.handoff import session_state
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.continuity.handoff.pending import finish, pending
from gitsentry.memory.copies import erase_quotes
from gitsentry.memory.facts import current
from gitsentry.memory.forget import Erased, erase_records
from gitsentry.memory.quotes import Quotes
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.maintenance import catch_up, forget_text
from gitsentry.savepoints.points import SavePoint


def erase_session(project: Project, session: str) -> Erased:
    """Its figures and files stay, and so does what someone chose to record."""
    catch_up(project)
    own = [r for r in project.catalog.find(session=session) if is_private(r)]
    handoffs = [Handoff.of(record) for record in own if record.kind == "handoff"]
    summary = read.summary(project, session)
    # The recorder's text expires sooner than the handoffs that quote it.
    said = [prompt.text for prompt in read.prompts(project, session)]
    said += [text for h in handoffs for text in (h.goal, h.request, h.last_message)]
    said += [summary.last_message, summary.last_trip] if summary else []
    quotes = Quotes([*said, *(call.command for call in read.calls(project, session))])

    def is_quote(record: Record) -> bool:
        """Another session may run the same command, but it inherits only a goal."""
        if record.teammate or record.session == session or not is_private(record):
            return False
        if not record.session:
            return quotes.within(record.body())
        return record.kind == "handoff" and record.data.get("goal") in goals

    def is_labelled(point: SavePoint) -> bool:
        ours = point.session == session or (not point.session and quotes.within(point.message))
        return ours and not point.named

    goals = {handoff.goal for handoff in handoffs} - {""}
    doomed = [*own, *filter(is_quote, project.catalog.all())]
    _keep_team_parts(project, doomed)
    erase_quotes(project, quotes, is_labelled)
    session_state.update(project, session, tasks={})
    result = erase_records(project, doomed)
    forget_text(project, session)  # last: with it gone, a second try could find no quotes
    return result


def erase_heirs(project: Project, erased: list[Record]) -> None:
    """Erase this user's handoffs that took their goal from one of these, erased elsewhere."""
    ids = {record.id for record in erased}
    goals = {Handoff.of(record).goal for record in erased if record.kind == "handoff"} - {""}
    heirs = []
    for record in reversed(project.catalog.find(kinds=["handoff"]) if goals else []):
        handoff = Handoff.of(record)
        if not record.teammate and handoff.goal in goals and ids.intersection(handoff.follows):
            ids.add(record.id)
            heirs.append(record)
    if heirs:
        _keep_team_parts(project, heirs)
        erase_records(project, heirs)


def _keep_team_parts(project: Project, records: list[Record]) -> None:
    """A handoff's note and a session's figures go on in records of their own."""
    for record in current(project, (r for r in records if r.kind in ("handoff", "session"))):
        if not (part := for_team(record)):
            continue
        was_over = record.kind == "handoff" and all(
            handoff.id != record.id for handoff in pending(project, Handoff.of(record).branch)
        )
        data = {**part.data, "supersedes": [record.id]}
        kept = project.ledger.append(part._replace(id="", data=data), clean=True)
        if was_over:
            finish(project, [Handoff.of(kept)])
