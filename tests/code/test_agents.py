"""The code map as people and agents meet it: commands, the route and hooks."""

import pytest

from gitsentry.code.index import refresh
from gitsentry.code.store import store_at
from gitsentry.guard.tasks import weigh_task
from gitsentry.ops import code_map
from gitsentry.ops.routing import route
from gitsentry.project import Project

TASK = "`refund` gives the payment back with the wrong sign"


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setenv("GITSENTRY_MODEL_NAME", "none")


def said(repo, prompt, session="s1"):
    return repo.hook("UserPromptSubmit", session, prompt=prompt).get("additionalContext", "")


def test_commands_print_json_and_text(shop):
    (found,) = shop.json("locate", TASK, "-n", 1)
    assert (found["path"], found["symbols"][0]) == ("shop/billing.py", "refund")
    assert "tests: tests/test_billing.py" in shop.sentry("locate", "-", input=TASK).stdout
    assert "shop/cart.py: Cart" in shop.sentry("locate", cwd="docs").stdout
    listed = shop.sentry("symbol", "charge").stdout
    assert "1 reference by name only\n  shop/battery.py:2" in listed
    assert "from 1 to 200" in shop.sentry("locate", TASK, "-n", 0, code=2).stderr


def test_a_file_comes_with_its_incidents_and_rules_and_past_work_counts(shop):
    rule = '[[rules]]\nname = "cents"\nwhy = "No floats"\npaths = ["bil*"]\nforbid_pattern = "x"\n'
    shop.write({".gitsentry.toml": rule})
    shop.sentry("remember", "Paid twice in Lisbon", "--kind", "incident", "-f", "shop/billing.py")
    found = code_map.locate(shop.project(), "paid twice in Lisbon")[0]
    assert found["path"] == "shop/billing.py"
    assert "similar past work touched it" in found["reasons"]
    assert (found["incidents"], found["rules"]) == (["Paid twice in Lisbon"], ["cents: No floats"])


def test_a_file_that_may_not_be_read_is_never_named(shop):
    shop.write({".gitsentry.toml": '[permissions.read]\ndeny = ["shop/billing.py"]\n'})
    project = shop.project()
    answers = [
        code_map.locate(project, TASK),
        code_map.symbol(project, "convert"),
        code_map.symbol(project, "checkout"),
        code_map.repository_map(project),
    ]
    assert all(answers) and "shop/billing.py" not in str([answers, route(project, TASK).text])


def test_no_secret_is_shown_or_stored(shop):
    token = "ghp_" + "q7Zr2LmX9vTb4KdW8sYh3NcF6pJg1AeU5oRi"
    shop.commit({"shop/keys.py": f"KEY = '{token}'\n"}, f"Use {token}")
    project = shop.project()
    answers = [code_map.locate(project, f"KEY {token}"), code_map.symbol(project, "KEY")]
    assert answers[1]["definitions"] and token[4:] not in str(answers)
    files = list((shop / ".git/sentry").glob("code.db*"))
    assert files and not any(token[4:].encode() in file.read_bytes() for file in files)


def test_the_route_says_where_a_name_is_called(shop):
    text = route(shop.project(), "where is charge called").text
    assert "shop/billing.py" in text
    assert "used at shop/cart.py:10, shop/battery.py:2 (by name only)" in text


@pytest.mark.parametrize("prompt", ["commit and push this please", "what is the weather in Oslo?"])
def test_the_route_is_silent_on_other_talk(shop, prompt):
    assert route(shop.project(), prompt).text == ""


def test_only_the_first_real_task_of_a_session_gets_pointers(shop):
    assert said(shop, TASK, "early") == ""
    assert not store_at(shop.project().home).exists
    refresh(shop.project())
    assert said(shop, "hello") == ""
    assert "shop/billing.py] refund:10" in said(shop, TASK)
    assert said(shop, "now make `Cart.checkout` log the total of the cart") == ""
    shop.sentry("config", "code.auto", "false")
    assert said(shop, TASK, "later") == ""


def test_a_session_start_asks_for_the_index_only_when_git_has_moved(shop, monkeypatch):
    from gitsentry.base.events import Answer, Event
    from gitsentry.hosts.steps.code_map import index_soon

    asked = []
    monkeypatch.setattr(Project, "maintain_soon", lambda project: asked.append(project))
    event = Event("session_start", "claude", "s1", str(shop.path))
    index_soon(shop.project(), event, Answer())
    refresh(shop.project())
    index_soon(shop.project(), event, Answer())
    assert len(asked) == 1


def test_before_a_commit_the_agent_hears_once_of_a_file_it_left_out(repo):
    for n in range(5):
        repo.commit({"schema.sql": f"-- {n}\n", "models.py": f"n = {n}\n"})

    def heard(command, session="s1"):
        reply = repo.before_bash(command, session=session)
        assert reply.get("permissionDecision") not in ("deny", "ask")
        return reply.get("additionalContext", "")

    repo.write({"models.py": "n = 9\n"})
    assert heard("echo git commit") == ""
    assert "'schema.sql' changed in 5 of the last 5" in heard("git add -A && git commit -m x")
    assert heard("git commit -am x") == ""
    repo.git("add", "-A")
    repo.write({"schema.sql": "-- 9\n"})
    assert heard("git commit -am x", "s2") == ""
    assert "schema.sql" in heard("git commit -m x", "s2")


def test_a_task_reaches_the_code_that_uses_a_name_and_the_documents_that_spell_it(shop):
    shop.write({"docs/a.md": "Call exchange_rate.\n", "b.py": "# exchange_rate\n"})
    project = shop.project()
    assert weigh_task(project, "Rename exchange_rate").files == ["docs/a.md", "shop/rates.py"]
    assert weigh_task(project, "Rename `convert`").files == ["shop/billing.py", "shop/rates.py"]
