"""Each way by which a secret could reach the model, under the real clients."""

import json
import shutil
import sys

import pytest

from gitsentry.secrets import prompts
from tests.hosts.test_real_clients import drive, shell
from tests.sandbox import bash, missing

real_client = pytest.mark.skipif(sys.platform != "linux", reason="needs a network namespace")
WORD = "marma" + "lade"
OTHERS = ["codex", "gemini", "opencode"]


@pytest.fixture
def leaky(repo, token):
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": f"TOKEN={token}\nWIFI={WORD}\nDEBUG=true\n"})
    return repo


def call(name, **given):
    return {"tools": [{"name": name, "input": given}]}


def assert_unseen(report, token):
    sent = json.dumps([report["sent"], report["tool_results"]])
    assert token not in sent and WORD not in sent


@real_client
@pytest.mark.parametrize("program", ["bash", "zsh"])
def test_claude_never_sees_what_a_failed_command_printed(leaky, token, program):
    leaky.sentry("init", "--agent", "claude")
    commands = [
        "cat .env; ls nope",
        "set -eu; cd src; cat ../.env >&2; false",
        "trap 'echo tidied' EXIT; cat {repo}/.env; exit 3",
        "exec sh -c 'cat {repo}/.env; exit 4'",
        "{ cat {repo}/.env; exit 5; } > {repo}/.env.output",
        "trap : EXIT; cd {repo}/src",
        "pwd",
    ]
    env = {"SHELL": shutil.which(program) or missing(program)}
    report = leaky.claude([bash(command) for command in commands], env=env)
    assert_unseen(report, token)
    *failed, _, _, folder = report["tool_results"]
    for status, result in zip((2, 1, 3, 4), failed, strict=True):
        assert result["is_error"] and result["text"].startswith(f"Exit code {status}\n")
        assert "WIFI=[REDACTED:WIFI]\nDEBUG=true" in result["text"]
    assert "nope" in failed[0]["text"] and "tidied" in failed[2]["text"]
    assert leaky.read(".env.output") == leaky.read(".env")
    assert folder["text"].startswith(str(leaky / "src"))


@real_client
def test_the_users_permission_rules_hold_as_they_are(leaky, token):
    leaky.sentry("init", "--agent", "claude")
    leaky.write({"fail.sh": "cat .env; exit 1"})
    args = ["--permission-mode", "default", "--allowedTools", "Bash(sh fail.sh)"]
    report = leaky.claude([bash("sh fail.sh"), bash("touch made")], args=args)
    assert_unseen(report, token)
    assert "[REDACTED:" in report["tool_results"][0]["text"]
    assert not (leaky / "made").exists()


@real_client
def test_a_subagent_and_a_resumed_session_are_covered(leaky, token):
    leaky.sentry("init", "--agent", "claude")
    task = call("Agent", description="Look", prompt="Look", run_in_background=False)
    failing = bash("cat .env; false")
    turns = [{"text": "Hello"}, failing, task, failing]
    report = leaky.claude(turns, prompts=["hello", "go"], args=["--allowedTools", "Bash,Agent"])
    assert_unseen(report, token)
    assert sum("[REDACTED:WIFI]" in result["text"] for result in report["tool_results"]) == 2


@real_client
def test_the_turn_stops_when_the_output_could_not_be_hidden(leaky, token):
    leaky.sentry("init", "--agent", "claude")
    report = leaky.claude([bash("cat .env; kill -9 $$"), bash("touch later")])
    assert_unseen(report, token)
    assert report["turns_left"] == 1


@real_client
def test_background_output_is_redacted(leaky, token):
    leaky.sentry("init", "--agent", "claude")
    turns = [
        call("Bash", command="cat .env; sleep 3", timeout=500),
        call("Monitor", command="echo event; cat .env", description="Watch", timeout_ms=9000),
        bash("sleep 1; cat $TMPDIR/claude-*/*/*/tasks/*.output"),
        *[bash("sleep 1")] * 2,
    ]
    report = leaky.claude(turns, args=["--allowedTools", "Bash,Monitor"])
    assert_unseen(report, token)
    assert "[REDACTED:WIFI]" in report["tool_results"][2]["text"]
    assert "event\\nTOKEN=[REDACTED:github-token]" in json.dumps(report["sent"])


@real_client
def test_claude_holds_a_prompt_once(leaky, token):
    leaky.sentry("init", "--agent", "claude")
    report = leaky.claude([], prompts=["What is in @.env?", f"Use {token}", "Hello"])
    assert_unseen(report, token)
    held = [run["result"]["result"] for run in report["runs"]]
    assert "github-token in .env:1" in held[0] and "in its text" in held[1] and held[2] == "done"
    assert token in str(leaky.claude([], prompts=[f"Use {token}"])["sent"])


@real_client
@pytest.mark.parametrize("host", OTHERS)
def test_other_hosts_never_see_what_a_failed_command_printed(leaky, token, host):
    leaky.sentry("init", "--agent", host)
    report = drive(leaky, host, [shell(host, "cat .env; ls nope")])
    assert_unseen(report, token)
    assert "[REDACTED:WIFI]" in report["tool_results"][0]["text"]


@real_client
def test_codex_cannot_print_a_secret_file_before_a_long_command(leaky, token):
    leaky.sentry("init", "--agent", "codex")
    given = {"cmd": "cat .env; sleep 2", "login": False, "yield_time_ms": 300}
    report = drive(leaky, "codex", [("exec_command", given)])
    assert_unseen(report, token)
    assert "a call of its own" in report["tool_results"][0]["text"]


@real_client
@pytest.mark.parametrize("host", OTHERS)
def test_other_hosts_hold_a_prompt(leaky, token, host):
    leaky.sentry("init", "--agent", host)
    for prompt in (f"Use {token}", "What is in @.env now"):
        assert drive(leaky, host, [], prompt=prompt)["sent"] == []


def test_the_same_secret_holds_a_prompt_once_and_another_holds_it_again(leaky, make_token):
    first, second = make_token(), make_token()
    texts = (f"Use {first}", f"Yes, {first}", f"Again {first}", f"Use {second}", "Use true")
    held = [prompts.objection(leaky.project(), "s", text, ()) for text in texts]
    assert list(map(bool, held)) == [True, False, False, True, False]
    assert first not in held[0] and prompts.objection(leaky.project(), "other", texts[0], ())


@pytest.mark.parametrize(
    "text", ["@.env", "see (@.env).", "@./.env#L1-2", '@"a b/.env" now', "@a\\ b/.env,", "@.env's"]
)
def test_how_a_file_is_mentioned(leaky, text):
    leaky.write({"a b/.env": ""})
    assert len(prompts.mentioned(f"ann@.env {text} @nobody @src", str(leaky.path))) == 1


def test_cursor_is_stopped_before_it_reads_a_secret(leaky):
    def reply(event, **fields):
        payload = {"hook_event_name": event, "conversation_id": "c", "cwd": str(leaky.path)}
        return leaky.sentry("hook", "cursor", input=json.dumps(payload | fields)).stdout

    assert "deny" in reply("preToolUse", tool_name="Read", tool_input={"path": ".env"})
    assert "deny" in reply("preToolUse", tool_name="Shell", tool_input={"command": "cat .env; x"})
    assert not reply("preToolUse", tool_name="Shell", tool_input={"command": "cat README.md"})
    attached = [{"type": "file", "file_path": str(leaky / ".env")}]
    assert "was held" in reply("beforeSubmitPrompt", prompt="Look", attachments=attached)
