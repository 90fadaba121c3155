import json

import pytest

from gitsentry.base.events import Answer, Event
from gitsentry.hosts import claude
from gitsentry.hosts.steps.registry import agent_steps
from tests.sandbox import bash


def send(repo, event_name, tool, given, **fields):
    payload = {"hook_event_name": event_name, "session_id": "s", "cwd": str(repo.path)}
    event: Event = claude.read(payload | {"tool_name": tool, "tool_input": given, **fields})
    answer = Answer()
    agent_steps(event.kind)["secrets"](repo.project(), event, answer)
    return answer


def decide(repo, tool, **given):
    return send(repo, "PreToolUse", tool, given).decision


def test_writing_a_secret_is_denied_with_the_remedy(repo, token):
    given = {"file_path": str(repo / "new/config.py"), "content": f"\nA = '{token}'"}
    reply = repo.hook("PreToolUse", tool_name="Write", tool_input=given)
    assert reply["permissionDecision"] == "deny" and token not in json.dumps(reply)
    assert "new/config.py:2" in reply["permissionDecisionReason"]
    assert "environment variable" in reply["permissionDecisionReason"]
    assert decide(repo, "NotebookEdit", notebook_path="n.ipynb", new_source=token) == "deny"


@pytest.mark.parametrize(
    "command",
    [
        "echo {} > config.py",
        "cd src && cat >> a.py <<EOF\nA = '{}'\nEOF",
        "echo {} | tee a",
        "sed -i s/hello/{}/ src/app.py",
    ],
)
def test_a_redirect_is_a_write(repo, token, command):
    assert decide(repo, "Bash", command=command.format(token)) == "deny"


def test_a_secret_may_go_where_git_does_not_look(repo, token, tmp_path):
    repo.write({".gitignore": ".env\nlink\n"})
    assert decide(repo, "Write", file_path=".env", content=token) is None
    assert decide(repo, "Bash", command=f"echo {token} > {tmp_path}/outside") is None
    assert decide(repo, "Bash", command=f"TOKEN={token} make deploy") is None
    (repo / "link").symlink_to("README.md")
    assert decide(repo, "Write", file_path="link", content=token) == "deny"


def test_an_edit_is_judged_in_its_file(repo, token):
    repo.write({"a.py": f'db_password = "CHANGEME"\nold = "{token}"\n'})
    edit = {"file_path": "a.py", "old_string": "CHANGEME"}
    assert decide(repo, "Edit", **edit, new_string="Wint" + "er2031!") == "deny"
    assert decide(repo, "Edit", **edit, new_string="") is None
    assert decide(repo, "Write", file_path="a.py", content=f'renamed = "{token}"') is None


def test_an_agent_cannot_grant_itself_an_override(repo, token):
    allowed = f"A = '{token}'  # gitleaks:allow\n"
    assert decide(repo, "Write", file_path="a.py", content=allowed) == "ask"
    repo.write({"a.py": f"A = '{token}'\n", "b.py": allowed})
    edit = {"file_path": "a.py", "old_string": "'\n", "new_string": "'  # gitsentry:allow\n"}
    assert decide(repo, "Edit", **edit) == "ask"
    assert decide(repo, "Write", file_path=".gitsentry-allow", content="0" * 16) == "ask"
    assert (
        decide(repo, "Write", file_path=".gitsentry.toml", content="secrets.ignore=['*']") == "ask"
    )
    for command in (
        "echo 0123456789abcdef >> .gitsentry-allow",
        "cp /tmp/list .gitsentry-allow",
        "sed -i 's/$/ # gitleaks:allow/' a.py",
        "python -c \"open('.gitsentry-allow', 'a').write('x')\"",
        "GITSENTRY_SECRETS_IGNORE='*' git commit -m x",
    ):
        assert decide(repo, "Bash", command=command) == "ask", command
    for command in (
        "grep -rn gitleaks:allow .",
        "git add .gitsentry-allow",
        "cat .gitsentry-allow",
    ):
        assert decide(repo, "Bash", command=command) is None, command
    assert decide(repo, "Write", file_path="b.py", content=f"import os\n{allowed}") is None
    assert decide(repo, "Write", file_path="notes.md", content="Use gitleaks:allow.") is None


def test_output_is_redacted_and_cannot_be_written_back(repo, token):
    repo.write({".gitignore": ".env\n", ".env": f"A={token}\nDEBUG=1\n"})
    response = {"type": "text", "file": {"content": repo.read(".env"), "numLines": 2}}
    answer = send(repo, "PostToolUse", "Read", {"file_path": ".env"}, tool_response=response)
    seen = answer.output["file"]["content"]
    assert seen == "A=[REDACTED:github-token]\nDEBUG=1\n" and answer.output["file"]["numLines"] == 2
    assert decide(repo, "Write", file_path=".env", content=seen + "B=2\n") == "deny"
    assert decide(repo, "Bash", command=f"cat > .env <<'EOF'\n{seen}EOF") == "deny"
    assert decide(repo, "Edit", file_path=".env", old_string=seen, new_string="") == "deny"
    assert decide(repo, "Edit", file_path=".env", old_string="DEBUG=1", new_string="") is None
    assert decide(repo, "Write", file_path="notes.md", content=seen) is None
    assert send(repo, "PostToolUse", "Bash", {"command": "ls"}, tool_response="a.py").output is None


def test_an_agent_cannot_excuse_a_secret_in_a_commit_message(repo, token):
    comment = "gitsentry" + ":allow"
    assert decide(repo, "Bash", command=f"git commit -m 'Use {token} {comment}'") == "ask"
    assert decide(repo, "Bash", command=f"git commit -m 'Explain {comment}'") is None


@pytest.mark.parametrize(
    "output",
    [
        "\x1b[35m.env\x1b[m:DB_\x1b[1;31mPASSWORD\x1b[m\x1b[K={}\n",
        " id | password\n----+---------\n  1 | {}\n(1 row)\n",
        "+----+----------+\n| id | password |\n+----+----------+\n|  1 | {} |\n",
        "name,password\n" + "ann,\n" * 300 + "bob,{}\n",
    ],
    ids=["grep", "psql", "mysql", "csv"],
)
def test_what_programs_print_is_redacted(repo, output):
    printed = output.format("Hollow" + "Oak_71x")
    answer = send(repo, "PostToolUse", "Bash", {"command": "x"}, tool_response=printed)
    assert answer.output == output.format("[REDACTED:generic-password]")


def test_the_real_client_neither_writes_nor_sees_a_secret(repo, make_token):
    written, stored = make_token(), make_token()
    hook = [{"hooks": [{"type": "command", "command": "git-sentry hook claude"}]}]
    settings = {"hooks": {"PreToolUse": hook, "PostToolUse": hook}}
    repo.write({".claude/settings.json": json.dumps(settings), ".env": f"A={stored}\n"})
    read = {"tools": [{"name": "Read", "input": {"file_path": str(repo / ".env")}}]}
    turns = [bash(f"echo {written} > config.py"), bash("cat .env"), read, {"text": "Done"}]
    result = repo.claude(turns, args=["--allowedTools", "Bash,Read"])
    sent = json.dumps(result["tool_results"])
    assert not (repo / "config.py").exists()
    assert sent.count("A=[REDACTED:github-token]") >= 2 and stored not in sent
