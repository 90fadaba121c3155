"""Erasing a record or a session's text, wherever it is quoted."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from glob import escape, glob

from gitsentry.base.errors import Refused
from gitsentry.base.state import State
from gitsentry.brain.kinds import AUDIT_KINDS, KNOWLEDGE_KINDS, for_team, is_private
from gitsentry.brain.record import Record
from gitsentry.continuity.handoff import session_state
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.continuity.handoff.pending import finish, pending
from gitsentry.memory.facts import current
from gitsentry.memory.forget import Erased, erase_records, resolved
from gitsentry.memory.passage import ASKED
from gitsentry.memory.quotes import Quotes
from gitsentry.project import Project, inventory
from gitsentry.recorder import read
from gitsentry.recorder import store as recorder
from gitsentry.recorder.maintenance import catch_up, forget_quotes, forget_text
from gitsentry.routing.briefing import drop_request
from gitsentry.savepoints.labels import erase_labels
from gitsentry.savepoints.points import SavePoint


def erase(project: Project, ids: str | Iterable[str], *, author: str = "") -> Erased:
    """Remove the records' bodies, and every copy that gitsentry made of their text."""
    records = resolved(project, ids)
    if order := next((record for record in records if record.kind == "erasure"), None):
        raise Refused(f"{order.id} is the record of an erasure, which the chain needs")
    routine = _erase_copies(project, records)  # first: only the text tells where it is quoted
    everything = list({record.id: record for record in (*records, *routine)}.values())
    quoting = _quoting(project, records, {record.id for record in everything})
    result = erase_records(project, everything, author)
    return result._replace(ids=[record.id for record in records], quoted_by=quoting)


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
    _erase_quotes(project, quotes, is_labelled)
    session_state.update(project, session, tasks={})
    result = erase_records(project, doomed)
    forget_text(project, session)  # last: with it gone, a second try could find no quotes
    return result


def follow_up(project: Project, records: list[Record]) -> None:
    """What was erased elsewhere may be quoted here, in places that no other machine knows."""
    if routine := _erase_copies(project, records):
        project.ledger.erase(record.id for record in routine)
    _erase_heirs(project, records)
    project.ledger.fold()


def _erase_heirs(project: Project, erased: list[Record]) -> None:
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


def _erase_copies(project: Project, records: Sequence[Record]) -> list[Record]:
    """Returns the routine records that quote these, for the caller to erase with them."""
    quotes = Quotes(record.text for record in records if record.kind in KNOWLEDGE_KINDS)
    labels = {(str(r.data.get("id")), r.text) for r in records if r.kind == "savepoint"}
    _erase_quotes(
        project, quotes, lambda p: (p.id, p.message) in labels or quotes.within(p.message)
    )
    if quotes:
        forget_quotes(project, quotes.struck)
    routine = project.catalog.find(kinds=sorted(AUDIT_KINDS)) if quotes else []
    copies = [record for record in routine if quotes.within(record.body())]
    for session, said in _said(records).items():
        copies += _erase_said(project, session, said)
    return [record for record in copies if not record.teammate and is_private(record)]


def _said(records: Sequence[Record]) -> dict[str, Quotes]:
    """By session, what exchanges were put together from. Others may say the same by chance."""
    lines = defaultdict[str, list[str]](list)
    for record in records:
        if record.kind == "exchange" and record.session:
            lines[record.session] += record.text.removeprefix(ASKED).split("\n")
    return {session: Quotes(said) for session, said in lines.items()}


def _erase_said(project: Project, session: str, said: Quotes) -> list[Record]:
    """Returns the session's records that quote it, for the caller to erase."""
    if erase_labels(project, lambda p: p.session == session and said.within(p.message)):
        project.ledger.owe_purge()
    forget_quotes(project, said.struck, session)
    routine = project.catalog.find(kinds=sorted(AUDIT_KINDS), session=session)
    return [record for record in routine if said.within(record.body())]


def _erase_quotes(project: Project, quotes: Quotes, label: Callable[[SavePoint], bool]) -> None:
    """`label` picks the save points that lose theirs. The ledger's next fold prunes the store."""
    if erase_labels(project, label):
        project.ledger.owe_purge()
    drop_request(project)
    recorder.drop_set_aside(project)
    if quotes:
        for pattern in inventory.QUOTING:
            for path in glob(os.path.join(escape(project.home), pattern)):
                with State(path).edit() as document:
                    document.update(quotes.struck(document))


def _quoting(project: Project, records: list[Record], going: set[str]) -> list[str]:
    quotes = Quotes(record.text for record in records)
    others = (other for other in project.catalog.all() if other.id not in going)
    said = _said(records)

    def is_quote(other: Record) -> bool:
        body = [other.text, other.data]
        return quotes.within(body) or (other.session in said and said[other.session].within(body))

    return [other.id for other in others if is_quote(other)]
