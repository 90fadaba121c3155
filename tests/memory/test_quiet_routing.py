import pytest

from gitsentry.base.events import Answer, Edit, Event, Tool
from gitsentry.brain.record import Record
from gitsentry.hosts.pipeline import answer_agent
from gitsentry.hosts.steps.registry import agent_steps
from gitsentry.memory.embedding import models
from gitsentry.memory.exchange import import_git_log
from gitsentry.memory.feedback import rate
from gitsentry.memory.recall import recall
from gitsentry.memory.remember import remember
from gitsentry.project import Project
from gitsentry.routing.route import route

REFUNDS = "A retried refund charged the customer twice, because its key was made anew"
PDF = "---\nname: pdf\ndescription: Extract text and tables from PDF documents.\n---\n"


def told(repo, prompt="", host="claude", session="s1", kind="prompt", **fields):
    event = Event(kind, host, session, str(repo.path), text=prompt, **fields)
    return "\n".join(answer_agent(event, repo.project()).context)


def test_routine_talk_brings_nothing_that_merely_shares_a_word(repo, model):
    project = repo.project()
    remember(project, "The barcode scanners send a return after each code, which submits the form")
    remember(project, "Kafka consumers commit offsets only after the write has succeeded")
    remember(project, "Run the tests with `make check`, which starts the database")
    for prompt in ("look at the code review comments", "commit that and push", "fix the lint"):
        assert route(project, prompt).text == ""
    assert "barcode" in route(project, "scanning an item sends the page too early").text
    assert "make check" in route(project, "run the tests").text


def test_a_long_history_does_not_crowd_out_a_note(repo, model):
    project = repo.project()
    note = remember(project, REFUNDS, kind="incident")
    project.ledger.extend(Record("commit", f"Retry refund {n} for the customer") for n in range(30))
    assert [item.id for item in route(project, "retry the customer's refund").items] == [note.id]


def test_a_bare_subject_and_a_plain_revert_are_not_told(repo, model):
    repo.commit({"pay.py": "1"}, "Retry refunds that time out")
    repo.git("revert", "--no-edit", "HEAD")
    repo.commit({"pay.py": "2"}, "Retry refunds that time out, again")
    import_git_log(project := repo.project())
    assert "incident" not in project.catalog.counts()
    assert route(project, "retry refunds that time out in pay.py").text == ""
    repo.commit({"pay.py": "3"}, 'Revert "Retry refunds"\n\nIt charged each customer twice.')
    import_git_log(project)
    assert [item.name for item in route(project, "change pay.py").items] == ["incident"]


def test_an_earlier_explanation_is_told_to_other_sessions(repo, model):
    text = "Asked: Why is the CSV export slow?\n\nThe CSV export opens a connection for each row."
    repo.project().ledger.append(Record("exchange", text, session="s1"))
    assert told(repo, "the CSV export is slow again") == ""
    assert "for each row" in told(repo, "the CSV export is slow again", session="s2")
    assert told(repo, "add a PDF export", session="s3") == ""


def test_nothing_stale_is_told(repo):
    remember(project := repo.project(), REFUNDS, kind="incident", files=["src/app.py"])
    assert route(project, "a retried refund charged twice").items
    repo.write({"src/app.py": "something = 'else entirely'\n"})
    assert route(project, "a retried refund charged twice in src/app.py").items == []
    tool = Tool("write", "Write", edits=(Edit(str(repo / "src/app.py")),))
    assert told(repo, kind="before_tool", tool=tool) == ""
    project.ledger.append(Record("note", "The readme is generated", files=("README.md",)))
    remember(project, "The changelog is generated", files=["NEWS.md"])
    repo.git("rm", "-q", "README.md")
    assert route(project, "is the readme generated?").items == []
    assert route(project, "is the changelog generated?").items


def test_what_a_host_has_already_is_not_told(repo):
    repo.sentry("init", "--agent", "claude")
    repo.write({".claude/skills/pdf/SKILL.md": PDF, "CLAUDE.md": f"# Notes\n- {REFUNDS}.\n"})
    remember(repo.project(), REFUNDS)
    for prompt in ("extract tables from a PDF", "a retried refund charged twice"):
        assert told(repo, prompt) == ""
        assert told(repo, prompt, host="codex", session="s2")
    assert route(repo.project(), "search what earlier sessions decided and learned").text == ""


def test_a_short_prompt_is_judged_with_its_session(repo, model):
    told(repo, "we are reworking how the nightly invoices get emailed to customers")
    told(repo, "we are moving the thumbnails of uploaded photos to a worker", session="s2")
    remember(repo.project(), "The mail provider drops invoice emails past 50 a second", kind="fact")
    assert "mail provider" in told(repo, "do them all at once")
    assert told(repo, "do them all at once", session="s2") == ""


def test_ratings_move_a_record(repo, model):
    project = repo.project()
    for text in (REFUNDS, "A refund that is retried must reuse its key"):
        remember(project, text)
    first, second = recall(project, "retried refund")
    for session in ("s1", "s2", "s3"):
        rate(project, first.id, useful=False, session=session)
        rate(project, second.id, useful=True, session=session)
    assert [hit.id for hit in recall(project, "retried refund")] == [second.id, first.id]
    assert [item.id for item in route(project, "retried refund").items] == [second.id]


@pytest.mark.parametrize("allowed", [True, False])
def test_the_model_arrives_in_the_background_unless_downloads_are_off(repo, monkeypatch, allowed):
    from gitsentry.memory.index import health, maintenance

    started, pulled = [], []
    monkeypatch.setenv("GITSENTRY_MODEL_DOWNLOAD", str(allowed))
    monkeypatch.setattr(Project, "maintain_soon", lambda _: started.append(True))
    monkeypatch.setattr(models, "pull", pulled.append)
    monkeypatch.setenv("GITSENTRY_MAINTENANCE_AUTO", "true")
    start = Event("session_start", "claude", "s1", str(repo.path), source="startup")
    agent_steps(start.kind)["learning"](project := repo.project(), start, Answer())
    maintenance.maintain(project)
    assert bool(started) == bool(pulled) == allowed
    assert next(health.check(project)).status == "warn"
