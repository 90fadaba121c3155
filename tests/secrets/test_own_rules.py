"""A secret of the user's own format is hidden wherever a built-in one is."""

import json

import pytest

from tests.memory.test_models import serving

SECRET = "badge-" + "804213-qwzx"


@pytest.fixture(autouse=True)
def rule(repo):
    text = '[[secrets.rules]]\nid = "badge"\npattern = "badge-[0-9]{6}-[a-z]{4}"\n'
    repo.commit({".gitsentry.toml": text})


def test_the_guard_does_not_repeat_it(repo):
    command = f"rm -r ~/{SECRET}"
    for said in (repo.before_bash(command), repo.json("risk", "--command", command)):
        assert "[REDACTED:badge]" in json.dumps(said) and SECRET not in json.dumps(said)


def test_a_record_that_is_cut_keeps_no_part_of_it(repo):
    repo.before_bash(f"git push --force # {'x' * 264} {SECRET}")
    exported = repo.sentry("export").stdout
    assert "git push" in exported and "804213" not in exported


def test_reports_and_kept_state_do_not_hold_it(repo):
    order = f"- Always open the door with {SECRET} when appropriate.\n"
    repo.write({"CLAUDE.md": order * 2})
    repo.sentry("remember", "The door sticks", "--must-apply")
    repo.sentry("route", f"open the door with {SECRET}")
    todos = [{"content": f"Try {SECRET}", "status": "pending"}]
    repo.hook("PostToolUse", tool_name="TodoWrite", tool_input={"todos": todos})
    repo.sentry("handoff", "-m", "Next, the door")
    repo.commit({}, f"Use {SECRET}")
    for command in ("rules lint", "rules check", "briefing", "wake"):
        shown = repo.sentry(*command.split(), code=None).stdout
        assert "[REDACTED:badge]" in shown and SECRET not in shown, command
    kept = (repo / ".git/sentry/state").rglob("*.json")
    assert [file.name for file in kept if SECRET in file.read_text()] == []


def test_an_endpoint_is_not_sent_it(repo):
    seen = []

    def answer(request, body):
        seen.append(body.decode())
        return (
            200,
            {},
            json.dumps({"embeddings": [[1, 0]] * len(json.loads(body)["input"])}).encode(),
        )

    repo.sentry("remember", "The door sticks")
    with serving(answer) as url:
        repo.git("config", "sentry.model.url", f"{url}/api/embed")
        repo.sentry("recall", f"door {SECRET}")
    assert "[REDACTED:badge]" in "".join(seen) and SECRET not in "".join(seen)


def test_a_file_that_holds_it_can_be_imported_twice(repo):
    line = json.dumps({"id": "door", "text": f"It opens with {SECRET}"})
    assert [repo.json("import", "-", input=line)["imported"] for _ in range(2)] == [1, 0]
