"""`git sentry secret`. The keychain is a throwaway one, or the backend that always fails."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import keyring
import pytest
from keyring.backend import KeyringBackend

from gitsentry.base.errors import SentryError
from gitsentry.ops import named_secrets
from gitsentry.ops.wake import wake
from gitsentry.project import user_data_dir
from gitsentry.secrets import health
from tests.sandbox import Sandbox

VALUE = "plum " + "orchard"
AGENT = {"CLAUDECODE": "1"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs sh and signals")


class Throwaway(KeyringBackend):
    priority = 0

    def __init__(self):
        self.held, self.locked = {}, False

    def get_password(self, service, name):
        if self.locked:
            raise keyring.errors.KeyringLocked
        return self.held.get(name)

    def set_password(self, service, name, value):
        self.held[name] = value

    def delete_password(self, service, name):
        del self.held[name]


@pytest.fixture
def keychain():
    before = keyring.get_keyring()
    keyring.set_keyring(backend := Throwaway())
    yield backend
    keyring.set_keyring(before)


@pytest.fixture
def stocked(repo):
    named_secrets.set_secret(repo.project(), "DEPLOY", f"{VALUE}\n".encode())
    return repo


def on_disk(*folders):
    files = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files)


def start(repo, script):
    argv = ["git-sentry", "secret", "run", "DEPLOY", "--", "sh", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    return subprocess.Popen(argv, cwd=repo.path, start_new_session=True, **pipes, preexec_fn=heed)


def test_without_a_keychain_the_value_is_in_an_owner_only_encrypted_file(repo):
    stored = repo.json("secret", "set", "DEPLOY", input=f"\ufeff{VALUE}\r\n")
    assert stored == {"name": "DEPLOY", "missing": False, "place": "file", "allowed": False}
    assert repo.json("secret", "list") == [stored]
    assert repo.project().redact(f"<{VALUE}>") == "<[REDACTED:DEPLOY]>"
    assert VALUE.encode() not in on_disk(repo.path, Path.home(), user_data_dir())
    (file,) = Path(user_data_dir(), "secrets").iterdir()
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0
    repo.sentry("secret", "remove", "DEPLOY")
    assert not file.exists() and repo.json("secret", "list") == []


def test_a_keychain_holds_the_value_and_doctor_says_when_it_is_locked(repo, keychain):
    for value in ("an older one", VALUE):
        assert named_secrets.set_secret(repo.project(), "A", value.encode()).place == "keychain"
    assert list(keychain.held.values()) == [VALUE]
    assert not os.path.exists(os.path.join(user_data_dir(), "secrets"))
    assert repo.project().redact(VALUE) == "[REDACTED:A]"
    keychain.locked = True
    assert "locked" in list(health.check(repo.project()))[-1].detail
    with pytest.raises(SentryError, match="locked"):
        named_secrets.run_with(repo.project(), ["A"], ["true"])
    named_secrets.remove_secret(repo.project(), "A")
    assert not keychain.held


@pytest.mark.parametrize("value", [b"", b"\n", b"abc", b"a\0bcd", b"\xff\xfeab", b"x" * 40_000])
def test_a_bad_value_leaves_the_old_one(stocked, value):
    with pytest.raises(SentryError):
        named_secrets.set_secret(stocked.project(), "DEPLOY", value)
    assert stocked.project().redact(VALUE) == "[REDACTED:DEPLOY]"


def test_a_value_in_an_argument_is_refused_and_not_repeated(repo):
    for words in (["A", "gooseberry"], ["A=gooseberry"]):
        error = repo.sentry("secret", "set", *words, code=2).stderr
        assert "stdin" in error and "gooseberry" not in error


@posix
def test_run_masks_both_outputs_and_passes_on_input_and_status(stocked):
    script = 'cat; echo "<$DEPLOY>"; printf %s "$DEPLOY" | base64 >&2; echo "$DEPLOY" >got; exit 7'
    done = stocked.sentry("secret", "run", "DEPLOY", "--", "sh", "-c", script, input="in\n", code=7)
    assert (done.stdout, done.stderr) == ("in\n<[REDACTED:DEPLOY]>\n", "[REDACTED:DEPLOY]\n")
    assert stocked.read("got") == f"{VALUE}\n"
    assert "OTHER" in stocked.sentry("secret", "run", "OTHER", "--", "true", code=2).stderr
    assert "--" in stocked.sentry("secret", "run", "DEPLOY", "true", code=2).stderr


@posix
def test_run_streams_and_passes_on_signals(stocked):
    script = "trap 'echo bye; exit 9' TERM; echo ready $DEPLOY; while :; do sleep 0.05; done"
    with start(stocked, script) as child:
        assert child.stdout.readline() == b"ready [REDACTED:DEPLOY]\n"
        child.terminate()
        assert (child.stdout.read(), child.wait()) == (b"bye\n", 9)
    with start(stocked, "echo ready; exec sleep 30") as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait() == -signal.SIGINT


@posix
def test_run_gives_the_command_a_terminal_where_it_has_one(stocked):
    ours, theirs = os.openpty()
    script = '[ -t 1 ] && echo "terminal $DEPLOY"'
    argv = ["git-sentry", "secret", "run", "DEPLOY", "--", "sh", "-c", script]
    subprocess.run(argv, cwd=stocked.path, stdout=theirs, stderr=theirs, check=True)
    assert os.read(ours, 100) == b"terminal [REDACTED:DEPLOY]\r\n"
    os.close(ours), os.close(theirs)


def test_an_agent_runs_with_a_name_only_after_the_user_allows_it(stocked):
    words = ("secret", "run", "DEPLOY", "--", "git", "version")
    line = f"env -u CLAUDECODE git sentry {' '.join(words)}"
    assert "secret allow DEPLOY" in stocked.sentry(*words, env=AGENT, code=1).stderr
    assert stocked.before_bash(line)["permissionDecision"] == "deny"
    stocked.sentry("secret", "allow", "DEPLOY", env=AGENT, code=1)
    for command, decision in (("allow DEPLOY", "deny"), ("remove DEPLOY", "ask")):
        assert stocked.before_bash(f"git sentry secret {command}")["permissionDecision"] == decision
    stocked.sentry("secret", "allow", "DEPLOY")
    assert "git version" in stocked.sentry(*words, env=AGENT).stdout
    assert "permissionDecision" not in stocked.before_bash(line)
    wipe = stocked.before_bash("git sentry secret run DEPLOY -- rm -rf .git")
    assert wipe["permissionDecision"] == "deny"
    named_secrets.allow_secret(stocked.project(), "DEPLOY", allowed=False)
    stocked.sentry(*words, env=AGENT, code=1)


def test_a_named_value_is_blocked_like_any_secret(stocked, install):
    install(stocked).write({"notes.txt": f"Meet at the {VALUE}.\n"})
    stocked.git("add", "-A")
    refusal = stocked.run("git", "commit", "-m", "Notes", code=1).stderr
    assert "notes.txt:1  DEPLOY" in refusal and VALUE not in refusal
    given = {"file_path": str(stocked / "a.py"), "content": f"place = '{VALUE}'"}
    reply = stocked.hook("PreToolUse", tool_name="Write", tool_input=given)
    assert "git sentry secret run NAME" in reply["permissionDecisionReason"]
    assert VALUE not in json.dumps(reply)


def test_names_sync_and_a_new_machine_is_told_which_are_missing(stocked, tmp_path):
    url = (tmp_path / "remote").as_uri()
    stocked.sentry("sync", "init", url)
    stocked.git("clone", "-q", ".", tmp_path / "other")
    other = Sandbox(tmp_path / "other")
    assert "no value here: DEPLOY" in other.sentry("sync", "init", url).stdout
    assert [(s.name, s.missing) for s in named_secrets.list_secrets(other.project())] == [
        ("DEPLOY", True)
    ]
    assert "DEPLOY" in str(wake(other.project()))
    assert "DEPLOY" in list(health.check(other.project()))[-1].detail
