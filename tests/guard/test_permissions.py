import pytest

from gitsentry.base.errors import SentryError
from gitsentry.guard.permissions import check_path
from gitsentry.guard.risk import command_risk

POLICY = """
[permissions]
read.deny = [".env*", "!.env.example", "secrets/", "~/.ssh/"]
write.allow = ["src/", "docs/*.md"]
write.deny = ["src/generated/"]
commands.deny = ["git push", "sudo", "npm publish"]
tools.deny = ["WebFetch", "mcp__prod__*"]

[permissions.agents.reviewer]
write.deny = ["*"]
commands.allow = ["git diff", "ls"]
"""


@pytest.fixture
def guarded(repo, home):
    files = (".env", ".env.example", "secrets/key", "src/generated/api.py")
    repo.write({".gitsentry.toml": POLICY} | dict.fromkeys(files, "x"))
    (repo / "src/alias").symlink_to("../secrets/key")
    (repo / "src/out").symlink_to(home)
    return repo


def test_paths(guarded, home):
    project = guarded.project()
    for path in (".env", "src/../.env", ".ENV", "src/alias", "~/.ssh/id", str(home / "x/.env")):
        assert check_path(project, path, "read"), path
    for path in (".env.example", "src/app.py", str(home / "notes")):
        assert not check_path(project, path, "read"), path
    for path in ("README.md", "src/generated/x.py", "src/../x", "src/out/x", "src/out/../x"):
        assert check_path(project, path, "write"), path
    for path in ("src/new/x.py", "docs/a.md"):
        assert not check_path(project, path, "write"), path
    assert check_path(project, "src/app.py", "write", "claude/Reviewer")


def test_commands(guarded):
    project = guarded.project()
    for command in (
        *("cat .env", "cat < src/alias", "cd secrets && head k*", "grep KEY .env"),
        *("tar cf src/a.tar secrets", "git show HEAD:.env", "python -c \"open('.env').read()\""),
        *("echo x > README.md", "echo x | tee src/../README.md", "rm -r src", "cp src/app.py ."),
        *("sed -i s/a/b/ README.md", "git -C . push origin", "ls; bash -c 'sudo ls'"),
    ):
        assert command_risk(project, command).action == "deny", command
    for command in (
        *("cat .env.example", "echo .env", "grep .env README.md", "ls secrets", "git pull"),
        *("echo x > src/new.py 2>/dev/null", "git commit -m 'git push'", "mkdir src/new"),
    ):
        assert command_risk(project, command).action in ("allow", "save"), command


def test_an_allow_list_admits_only_what_it_names(guarded):
    def action(command):
        return command_risk(guarded.project(), command, agent="reviewer").action

    assert action("cd src && git diff --stat; bash -c ls") == "allow"
    for command in ("ls && make", "ls $(make)", "git -C diff commit", "ls 'unclosed", "$X"):
        assert action(command) == "deny", command


def test_the_hook_refuses_tools_and_reads(guarded):
    def decision(name, **given):
        reply = guarded.hook("PreToolUse", tool_name=name, tool_input=given)
        return reply.get("permissionDecision")

    assert decision("mcp__prod__query") == decision("Read", file_path=".env") == "deny"
    assert decision("Read", file_path="README.md") is None


def test_a_misspelt_list_is_an_error(repo):
    repo.write({".gitsentry.toml": '[permissions.agents.x]\nwrites.deny = ["*"]\n'})
    with pytest.raises(SentryError, match="read, write, commands or tools"):
        check_path(repo.project(), "a", "write", "x")
