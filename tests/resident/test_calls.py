"""The shell client and a real resident."""

import json
import os
import random
import shutil
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gitsentry
from gitsentry.project import residence
from gitsentry.resident.request import parse
from tests import residents
from tests.residents import until
from tests.sandbox import ROOT, tool

FORBIDDEN = "cat notes/private.txt"
SHELLS = [("dash",), ("bash",), ("bash", "--posix"), ("busybox", "sh")]


def forbid(repo):
    repo.write({"notes/private.txt": "x\n"})
    repo.write({".gitsentry.toml": '[permissions.read]\ndeny = ["notes/private.txt"]\n'})


def token():
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
    return "sk_" + "live_" + "".join(random.Random(1).choices(letters, k=32))


def is_gone(pid):
    state = Path(f"/proc/{pid}/stat")
    try:
        os.kill(pid, 0)
        return state.exists() and state.read_text().rpartition(") ")[2][0] == "Z"
    except (ProcessLookupError, FileNotFoundError):
        return True


@pytest.mark.parametrize("shell", SHELLS, ids=" ".join)
def test_it_answers_in_each_shell(served, shell):
    shell = (tool(shell[0]), *shell[1:])
    forbid(served)
    assert served.before_bash(FORBIDDEN, shell=shell)["permissionDecision"] == "deny"
    served.write({"src/app.py": "edited\n"})
    assert "permissionDecision" not in served.before_bash("make", shell=shell)
    assert served.newest("src/app.py") == "edited\n"
    until(lambda: served.calls() >= 1)


@pytest.mark.parametrize("shell", SHELLS, ids=" ".join)
def test_any_variable_survives_the_shell(empty, shell):
    rng = random.Random(0)
    parts = [*" \n\t'\"\\$`()=;#!é\x02\x1b\udcff", "\nexport A='b'\n", "\\E", "$'"]
    env = {f"V{n}": "".join(rng.choices(parts, k=n % 9)) for n in range(200)}
    script = r"printf '%s\0' python /here 1 word; umask; export -p; printf '\0%s\0' input"
    argv = (tool(shell[0]), *shell[1:], "-c", script)
    request = parse(os.fsencode(empty.run(*argv, env=env).stdout))
    assert {name: request.environment[name] for name in env} == env
    assert (request.words, request.stdin) == (["word"], b"input")


def test_an_unknown_shell_still_gets_its_answer(served):
    forbid(served)
    assert served.before_bash(FORBIDDEN, shell=(tool("zsh"), "-f"))["permissionDecision"] == "deny"


def test_each_caller_has_its_own_folder_and_environment(served):
    forbid(served)

    def decision(command, **options):
        return served.before_bash(command, **options).get("permissionDecision")

    for _ in range(2):
        assert decision("cat private.txt", at="notes") == "deny"
        assert decision("cat private.txt") is None
        assert decision("cat $TMPDIR/private.txt", env={"TMPDIR": str(served / "notes")}) == "deny"
        assert decision("cat $TMPDIR/private.txt", env={"TMPDIR": str(served / "src")}) is None
        assert decision("ls", env={"GITSENTRY_BREAKER_BLOCKED_TOOLS": "Bash"}) == "deny"
        assert decision("ls") is None
    until(lambda: served.calls() >= 9)


def test_a_changed_setting_holds_from_the_next_call(served):
    assert "permissionDecision" not in served.before_bash("ls")
    served.git("config", "--global", "include.path", "more")
    time.sleep(0.05)
    assert "permissionDecision" not in served.before_bash("ls")
    (Path.home() / "more").write_text('[sentry "breaker"]\nblocked-tools = Bash\n')
    assert served.before_bash("ls")["permissionDecision"] == "deny"
    pid = served.pid()
    served.git("config", "sentry.resident.enabled", "false")
    assert served.before_bash("ls")["permissionDecision"] == "deny"
    until(lambda: is_gone(pid))
    assert not os.path.exists(residence.attempt_file(served.project()))


def test_git_hooks_and_the_status_line_are_served(served):
    served.write({"pay.py": f'KEY = "{token()}"\n'})
    served.git("add", "-A")
    assert "pay.py" in served.run("git", "commit", "-m", "Pay", code=1).stderr
    served.write({"pay.py": "KEY = None\n"})
    served.git("commit", "-qam", "Pay")
    assert "saved" in served.sentry("statusline", input="{}").stdout
    until(lambda: served.calls() >= 3)


@pytest.mark.parametrize("origin", ["shared", "plugin"])
def test_hooks_that_name_no_path_need_no_python_either(served, origin, monkeypatch):
    forbid(served)
    served.sentry("init", "--shared")
    if origin == "plugin":
        served.command = lambda: f"sh {ROOT}/hooks/plugin.sh"
    with monkeypatch.context() as without_ours:
        without_ours.setenv("PATH", os.path.dirname(tool("git")) + os.pathsep + os.defpath)
        served.git("config", "--unset", "alias.sentry")
        assert served.before_bash(FORBIDDEN)["permissionDecision"] == "deny"
        until(lambda: served.calls() == 1)
        os.kill(served.pid(), signal.SIGKILL)
        assert served.before_bash(FORBIDDEN)["permissionDecision"] == "deny"
    until(served.pid)


def test_a_long_answer_arrives_whole(served):
    text = "".join(f"line {n} é\n" for n in range(20_000))
    reply = served.hook(
        "PostToolUse",
        tool_name="Bash",
        tool_input={"command": "cat log"},
        tool_response={"stdout": f"{text}key={token()}\n{text}"},
    )
    shown = reply["updatedToolOutput"]["stdout"]
    assert shown.startswith(text) and shown.endswith(text) and token() not in shown
    until(lambda: served.calls() == 1)


def test_more_callers_than_slots_each_get_their_own_answer(served):
    forbid(served)

    def ask(number):
        return served.before_bash(FORBIDDEN if number % 2 else "ls").get("permissionDecision")

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(ask, range(24))) == [None, "deny"] * 12


def test_a_kill_at_any_moment_leaves_no_call_unguarded(served):
    forbid(served)
    rng, project = random.Random(16), served.project()
    for number in range(8):
        residents.ensure(project)
        began = time.monotonic()
        served.before_bash("make")
        took = time.monotonic() - began
        served.write({"src/app.py": f"{number}\n"})
        call = {"tool_name": "Bash", "tool_use_id": f"call{number}"}
        with residents.killed_after(project, rng.uniform(0, min(took * 2, 0.1))):
            assert served.before_bash(FORBIDDEN)["permissionDecision"] == "deny"
            assert not served.hook("PreToolUse", tool_input={"command": f"make {number}"}, **call)
            assert served.newest("src/app.py") == f"{number}\n"
            served.hook("PostToolUse", tool_input={"command": f"make {number}"}, **call)
    served.sentry("verify")
    recorded = json.dumps(served.json("replay", "s1"))
    assert all(f"make {number}" in recorded for number in range(8))
    assert served.json("sessions")[0]["calls"] == 8


def test_one_that_hangs_is_ended_and_replaced(served):
    os.kill(pid := served.pid(), signal.SIGSTOP)
    served.write({"src/app.py": "edited\n"})
    assert not served.before_bash("make")
    assert served.newest("src/app.py") == "edited\n"
    assert is_gone(pid)
    until(lambda: served.pid() not in (0, pid))


def test_one_that_is_busy_keeps_nobody_waiting(served):
    forbid(served)
    pid = served.pid()
    with ThreadPoolExecutor(1) as pool:
        with served.project().store.lock():
            served.write({"src/app.py": "edited\n"})
            slow = pool.submit(served.before_bash, "make")
            time.sleep(0.5)
            assert served.before_bash(FORBIDDEN)["permissionDecision"] == "deny"
            time.sleep(6)
        assert not slow.result()
    assert served.pid() == pid and served.newest("src/app.py") == "edited\n"


def test_it_starts_with_a_session_unless_turned_off(served):
    residence.stop(project := served.project())
    served.hook("SessionStart", env={"GITSENTRY_RESIDENT": "0"})
    served.commit({"a": "a\n"})
    assert not served.pid() and not os.path.exists(residence.attempt_file(project))
    assert served.json("status")["resident"] is None
    served.hook("SessionStart")
    pid = until(served.pid)
    assert until(lambda: served.json("status")["resident"])["pid"] == pid
    assert str(pid) in served.sentry("doctor", code=None).stdout


def test_only_its_owner_can_reach_it(served):
    folder = Path(residence.running(served.project()).folder)
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())} == {
        0
    }


@pytest.mark.parametrize("how", ["deleted", "uninstalled", "idle"])
def test_it_leaves(served, how):
    pid, folder = served.pid(), residence.running(served.project()).folder
    if how == "deleted":
        served.before_bash("make")
        shutil.rmtree(served.path, ignore_errors=True)
    elif how == "uninstalled":
        served.sentry("uninstall")
    else:
        residence.stop(served.project())
        served.hook("SessionStart", env={"GITSENTRY_RESIDENT_IDLE": "5s"})
        pid, folder = until(served.pid), residence.running(served.project()).folder
    until(lambda: is_gone(pid), 25)
    assert not os.path.exists(folder)
    assert how != "deleted" or not (served / ".git/HEAD").exists()


def test_a_copy_of_the_repository_gets_its_own(served, tmp_path):
    copy = type(served)(shutil.copytree(served.path, tmp_path / "copy"))
    copy.hook("SessionStart")
    assert until(copy.pid) != served.pid() and served.calls() == 0


def test_it_is_replaced_when_the_code_changes(served, tmp_path):
    residence.stop(served.project())
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(
        Path(gitsentry.__file__).parent, tmp_path / "gitsentry", ignore=ignore
    )
    for name in ("hooks", "templates", "models"):
        (tmp_path / name).symlink_to(ROOT / name)
    script = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); "
    script += "from gitsentry.resident.main import serve; serve()"
    with ThreadPoolExecutor(1) as pool:
        pool.submit(served.run, "python", "-c", script)
        pid = until(served.pid)
        forbid(served)
        served.before_bash("ls")
        assert served.pid() == pid
        with (package / "guard/gate.py").open("a") as file:
            file.write("# changed\n")
        assert served.before_bash(FORBIDDEN)["permissionDecision"] == "deny"
    until(lambda: served.pid() not in (0, pid))


def test_a_reset_typed_by_hand_can_be_undone(served):
    served.hook("SessionStart")
    served.write({"src/app.py": "typed by hand\n"})
    until(lambda: served.newest("src/app.py") == "typed by hand\n")
    assert served.json("checkpoints")[0]["reason"] == "watch"
    served.git("reset", "--hard")
    served.sentry("undo")
    assert served.read("src/app.py") == "typed by hand\n"


def test_nothing_is_saved_as_a_persons_during_a_call(served):
    call = {"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": "make"}}
    served.hook("PreToolUse", env={"GITSENTRY_RESIDENT": "0"}, **call)
    served.write({"src/app.py": "half done\n"})
    time.sleep(3)
    assert served.newest("src/app.py") != "half done\n"
    served.hook("PostToolUse", **call)
    served.hook("Stop")
    served.write({"src/app.py": "by hand\n"})
    until(lambda: served.newest("src/app.py") == "by hand\n")
