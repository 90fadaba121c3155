"""What the dashboard shows and does, against the command for each."""

from gitsentry.ops.records import remember
from gitsentry.ops.restore import restore
from gitsentry.recorder.breaker.judge import hold
from gitsentry.recorder.tape import edit
from gitsentry.savepoints.points import list_points
from tests.changes.agents import Agent
from tests.parity.changes import worked
from tests.parity.harness import Case, cli, dashboard, python
from tests.parity.knowledge import keys, proposal, session, violations


def change(repo):
    return cli("changes").ask(repo)[-1]["id"]


def restored(repo):
    worked(repo)
    restore(repo.project(), list_points(repo.project())[-1].id, ["src/app.py"])
    repo.write({"notes.txt": "later\n"})


def before_the_restore(repo):
    return repo.project().catalog.find(kinds=["restore"])[0].data["before"]


def wiped(repo):
    worked(repo)
    Agent(repo, "session-bob").bash("rm notes.txt")


def stopped(repo):
    edit(
        repo.project(), "s1", lambda tape: hold(repo.project(), tape, "loop", "it went in circles")
    )


def rejected(repo):
    violations(repo)
    cli("promote", "reject", proposal).ask(repo)


def judged(repo):
    return repo.project().catalog.find(kinds=["verdict"])[0].key


def a_note(repo):
    remember(repo.project(), "Use floats", tags=["money"])


def note(repo):
    return repo.project().catalog.find(kinds=["note"])[0].id


def is_the_note(way):
    return way._replace(ask=lambda repo: way.ask(repo) == {"ids": [note(repo)]})


def origins(runs):
    return [(run["line"] + n, run["session"]) for run in runs for n in range(len(run["texts"]))]


CASES = [
    Case(
        "changes on the timeline",
        [
            cli("changes").showing(lambda found: [one["id"] for one in found]),
            dashboard("timeline", kinds=["change"]).showing(
                lambda page: [row["change"]["id"] for row in page["items"]]
            ),
        ],
        prepare=worked,
    ),
    Case(
        "one change",
        [
            cli("changes").showing(lambda found: keys("id", "cause", "files")(found[-1])),
            dashboard("event", id=lambda repo: f"change:{change(repo)}").showing(
                lambda row: keys("id", "cause", "files")(row["change"])
            ),
        ],
        prepare=worked,
    ),
    Case(
        "a revert's preview",
        [
            way.showing(keys("changes", "written", "removed", "listing"))
            for way in (cli("revert", "-n", change), dashboard("revert", step=change))
        ],
        lambda result: result["written"] == ["src/app.py"],
        worked,
    ),
    Case(
        "taking a restore back",
        [
            way.showing(keys("written", "removed", "listing"))
            for way in (
                cli("restore", "-n", before_the_restore, "src/app.py"),
                dashboard("take_back", saved=before_the_restore),
            )
        ],
        lambda result: result["written"] == ["src/app.py"],
        restored,
    ),
    Case(
        "files",
        [
            python(lambda repo: repo.git("ls-files", "-co", "--exclude-standard").split()).showing(
                sorted
            ),
            dashboard("files").showing(lambda found: sorted(f["path"] for f in found["items"])),
        ],
        prepare=worked,
    ),
    Case(
        "blame",
        [
            cli("blame", "src/app.py").showing(
                lambda all: [(n["line"], n["session"]) for n in all]
            ),
            dashboard("blame", path="src/app.py").showing(lambda found: origins(found["runs"])),
        ],
        lambda lines: lines == [(1, "session-ann")],
        worked,
    ),
    Case(
        "a line's reason",
        [
            way.showing(keys("session", "prompt", "explanation", "commit"))
            for way in (cli("why", "src/app.py:1"), dashboard("why", path="src/app.py", line=1))
        ],
        lambda found: found["prompt"],
        worked,
    ),
    Case("lost", [cli("lost"), dashboard("lost").showing(lambda f: f["items"])], prepare=wiped),
    Case(
        "live sessions",
        [way.showing(keys("worktrees")) for way in (cli("status"), dashboard("at_work"))],
        lambda found: found["worktrees"][0]["sessions"],
        worked,
    ),
    Case(
        "resume",
        [
            way.showing(lambda trips: [trip["reason"] for trip in trips])
            for way in (cli("resume", "s1"), dashboard("resume", session="s1"))
        ],
        prepare=session,
        before_each=stopped,
    ),
    Case(
        "reopen",
        [cli("promote", "reopen", judged), dashboard("reopen", id=judged)],
        before_each=rejected,
    ),
    Case(
        "correct on the page",
        [
            way.showing(keys("kind", "text", "tags"))
            for way in (
                cli("remember", "Use cents", "-t", "money", "--supersedes", note),
                dashboard("correct", id=note, text="Use cents"),
            )
        ],
        before_each=a_note,
    ),
    Case(
        "forget on the page",
        [is_the_note(cli("forget", note)), is_the_note(dashboard("forget", id=note))],
        before_each=a_note,
    ),
]
