from gitsentry.brain.record import Record
from gitsentry.ops.erasure import erase
from gitsentry.ops.past_sessions import import_sessions
from gitsentry.recorder import read
from tests.recorder.stores import Claude, Codex

ASKED = "Why was the customer Kangaroo Holdings paid twice?"
SAID = "The gateway drops the idempotency key after a minute, so the retry was a new payment."
LATER = "Now write each attempt to the payments log"


def test_erasing_an_exchange_takes_its_prompt_and_reply_from_its_own_session(repo):
    for agent in (mine := Claude(repo.path), other := Codex(repo.path)):
        agent.ask(ASKED)
        agent.reply(SAID)
        agent.ask(LATER)
        agent.reply("Each attempt is logged with its key.")
    import_sessions(project := repo.project())
    reason = project.ledger.append(Record("reason", ASKED, session=mine.session))
    handoff = project.ledger.append(Record("handoff", f"Goal: {ASKED}", session=mine.session))
    (exchange,) = [
        record
        for record in project.catalog.find(kinds=["exchange"], session=mine.session)
        if ASKED in record.text
    ]
    assert handoff.id in erase(project, exchange.id).quoted_by

    def recorded(session):
        return repr([read.prompts(project, session), read.turns(project, session)])

    assert ASKED not in recorded(mine.session) and SAID not in recorded(mine.session)
    assert LATER in recorded(mine.session)
    assert ASKED in recorded(other.session) and SAID in recorded(other.session)
    assert not project.catalog.find(kinds=[reason.kind], session=mine.session)
