import pytest

from gitsentry.guard.evaluate import evaluate
from gitsentry.guard.risk import command_risk, staged_risk, task_risk
from gitsentry.memory.remember import remember


def staged(repo, files):
    repo.write(files)
    repo.git("add", "-A")
    return staged_risk(repo.project())


def test_the_command_line(repo):
    risk = repo.json("risk", "--command", "git reset --hard")
    assert (risk["score"], risk["destructive"], risk["action"]) == (9, True, "save")
    assert "Risk 0" in repo.sentry("risk", "--staged").stdout
    assert "Smaller steps" in repo.sentry("risk", "--task", "Rewrite the whole app").stdout
    repo.sentry("risk", "--command", "rm -rf ~", "--fail-at", "8", code=1)
    assert "one of" in repo.sentry("risk", code=2).stderr


def test_staged_changes(repo):
    assert staged(repo, {"docs/authors.md": "x", "src/author.py": "x"}).score <= 2
    assert staged(repo, {"package-lock.json": "x\n" * 9000}).score <= 2
    assert staged(repo, {"migrations/1.py": "def downgrade():\n  op.drop_table('a')"}).score == 5
    risk = staged(repo, {"migrations/2.sql": "drop table a;", ".github/workflows/ci.yml": "x"})
    assert risk.destructive and risk.score >= 8 and not risk.safety_branch


def test_renames_are_not_deletions(repo):
    repo.commit({f"old/{n}.py": f"value = {n}\n" for n in range(12)})
    repo.git("mv", "old", "new")
    assert not staged_risk(repo.project()).destructive
    repo.git("rm", "-rqf", "new")
    assert staged_risk(repo.project()).score >= 6


def test_past_incidents_raise_the_score(repo):
    before = staged(repo, {"src/app.py": "changed"}).score
    remember(repo.project(), "Outage", kind="incident", files=["src/app.py"], severity="high")
    risk = staged_risk(repo.project())
    assert risk.score == before + 3 and "Outage" in risk.reasons[0]


def test_the_first_commit(empty):
    assert staged(empty, {"a": "a"}).score == 2


@pytest.mark.parametrize(
    ("task", "low", "high"),
    [
        ("Fix typo in the author list", 0, 2),
        ("Rewrite the comment above the database helper", 0, 2),
        ("Add a unit test for the parser", 0, 2),
        ("Switch the log level to debug", 0, 2),
        ("Check that all tests pass", 0, 2),
        ("How does the production database get backed up?", 0, 2),
        ("Port the importer from Perl to Rust", 5, 10),
        ("Build an admin panel with search, comments and exports", 5, 10),
        ("Rewrite the whole app in Go", 8, 10),
        ("Migrate the database from MySQL to Postgres", 6, 10),
        ("Delete all user data in production", 7, 10),
    ],
)
def test_tasks(repo, task, low, high):
    risk = task_risk(repo.project(), task)
    assert low <= risk.score <= high
    assert bool(risk.split) == (low > 0)


def test_a_task_is_measured_against_the_repository_and_split(repo):
    task = "Rename load_user to fetch_user"
    before = task_risk(repo.project(), task).score
    repo.commit({f"{part}/{n}.py": "load_user()" for part in ("api", "web") for n in range(40)})
    risk = task_risk(repo.project(), task)
    assert risk.score > before and "Do api/ (40 files), and commit" in risk.split
    risk = task_risk(repo.project(), "Add OAuth login, migrate the schema and then deploy it")
    assert risk.split == ("Add OAuth login", "Migrate the schema", "Deploy it")


def test_own_patterns(repo):
    repo.write({".gitsentry.toml": '[risk]\ndestructive = ["make ship"]\nharmless = ["dropdb"]'})
    repo.git("config", "sentry.risk.harmless", "docker rm, git")
    actions = {
        "make ship": "ask",
        "docker rm web": "save",
        "dropdb shop": "ask",  # a cloned repository cannot loosen the guard
        "git commit --no-verify": "ask",
    }
    assert {c: command_risk(repo.project(), c).action for c in actions} == actions


def test_the_built_in_cases_pass(repo):
    result = evaluate(repo.project())
    assert result.cases > 100 and result.misses == []


def test_eval_reports_misses_in_the_users_cases(repo):
    cases = '[[case]]\ncommand = "make ship"\nexpect = "Ask"\n'
    repo.write({".gitsentry-cases.toml": "\ufeff" + cases.replace("\n", "\r\n")})
    assert repo.json("eval", "--no-built-in", code=1)["misses"][0]["got"]["action"] == "save"
    repo.write({".gitsentry-cases.toml": cases.replace("Ask", "maybe")})
    assert "case 1" in repo.sentry("eval", code=2).stderr
