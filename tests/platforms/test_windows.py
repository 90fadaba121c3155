"""What differs on Windows. `.ci/windows` runs these under Wine."""

import json
import os
import stat
import sys
import threading

import pytest

from gitsentry.base import disk, paths
from gitsentry.guard.risk import command_risk
from gitsentry.ops.restore import restore
from gitsentry.savepoints.checkpoint import checkpoint
from tests.hosts.scenery import token

pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs Windows, or .ci/windows")


def in_git_bash(path):
    return f"/{path.drive[0].lower()}{path.as_posix()[2:]}"


def test_a_secret_written_after_git_bashs_cd_is_refused(repo):
    answer = repo.before_bash(f"cd {in_git_bash(repo.path)} && echo KEY={token()} > conf.py")
    assert answer["permissionDecision"] == "deny"


COMMANDS = [
    ("posix", "cd {bash} && rm -rf src", "save"),
    ("posix", "rm -rf {bash}/src", "save"),
    ("posix", "git -C {bash} reset --hard", "save"),
    ("posix", "rm -rf {bash}/.git", "deny"),
    ("posix", "rm -rf /cygdrive{bash}/.git", "deny"),
    ("posix", "rm -rf '{windows}\\.GIT'", "deny"),
    ("posix", "rm -rf /c/Windows", "ask"),
    ("posix", "rm -rf /tmp/scratch", "save"),
    ("posix", "ssh host 'cd /tmp && rm -rf scratch'", "save"),
    ("powershell", "Remove-Item -Recurse {windows}\\src", "save"),
    ("powershell", "Remove-Item -Recurse '{windows}\\.git'", "deny"),
    ("powershell", "Remove-Item -Recurse {bash}/src", "ask"),  # that is C:\c\…
]


def test_a_path_means_what_its_shell_means(repo):
    for dialect, command, action in COMMANDS:
        command = command.format(bash=in_git_bash(repo.path), windows=repo.path)
        assert command_risk(repo.project(), command, dialect=dialect).action == action, command


@pytest.mark.parametrize("colon", [":", "%3A"])
def test_cursor_is_guarded_with_only_its_workspace_root(repo, colon):
    root = in_git_bash(repo.path)
    root = root[:2] + colon + root[2:]
    write = {"file_path": f"{root}/conf.py", "content": f'KEY = "{token()}"\n'}
    payload = {"hook_event_name": "preToolUse", "conversation_id": "c", "workspace_roots": [root]}
    text = "\ufeff" + json.dumps(payload | {"tool_name": "Write", "tool_input": write})
    reply = repo.sentry("hook", "cursor", input=text, cwd="..").stdout
    assert json.loads(reply)["permission"] == "deny"


def test_a_name_in_another_case_is_the_same_file(repo):
    assert repo.project().repo.relative(str(repo / "SRC/APP.PY").upper()) == "src/app.py"


def test_a_rename_that_changes_only_case_is_undone(repo):
    point = checkpoint(repo.project(), reason="manual").point
    repo.git("mv", "README.md", "Readme.md")
    repo.write({"Readme.md": "edited"})
    restore(repo.project(), point.id)
    assert repo.read("README.md") == "# Demo\n"


def test_a_change_within_the_same_second_is_saved(repo):
    for text in ("one", "two"):
        repo.write({"README.md": text})
        point = checkpoint(repo.project(), reason="manual").point
    repo.write({"README.md": "gone"})
    restore(repo.project(), point.id)
    assert repo.read("README.md") == "two"


def test_a_file_that_is_open_for_a_moment_is_replaced(tmp_path):
    disk.write_atomic(path := str(tmp_path / "state"), b"old")
    with open(path, "rb") as reader:
        with pytest.raises(PermissionError):
            os.unlink(path)
        threading.Timer(0.3, reader.close).start()
        disk.write_atomic(path, b"new")
    assert disk.read_bytes(path) == b"new"


def test_read_only_objects_and_long_paths_are_removed(tmp_path):
    deep = paths.under(str(tmp_path / "top"), "/".join(["folder" * 10] * 5) + "/object")
    assert deep.startswith("\\\\?\\")
    os.makedirs(os.path.dirname(deep))
    disk.write_atomic(deep, b"x")
    os.chmod(deep, stat.S_IREAD)
    disk.remove_tree(str(tmp_path / "top"))
    assert not (tmp_path / "top").exists()


def test_the_store_takes_long_paths(repo):
    assert repo.project().store.git.text("config", "core.longpaths") == "true"


def test_dropping_every_save_point_leaves_no_content(repo):
    repo.write({"README.md": "staged"})
    repo.git("add", "README.md")
    checkpoint(repo.project(), reason="manual")
    assert repo.project().store.histories()
    repo.sentry("drop", "--all")
    assert not repo.project().store.histories()


def test_a_named_secret_is_masked(repo):
    repo.sentry("secret", "set", "DEPLOY", input="correct-horse-battery")
    show = (sys.executable, "-c", "import os; print('is', os.environ['DEPLOY'])")
    shown = repo.sentry("secret", "run", "DEPLOY", "--", *show).stdout
    assert shown.startswith("is ") and "horse" not in shown


def test_uninstall_takes_everything_out(repo):
    repo.sentry("init", "--agent", "all")
    repo.sentry("uninstall")
    assert repo.git("status", "--porcelain", "--ignored") == ""
