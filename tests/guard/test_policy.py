"""A policy that cannot be read never loosens the policy."""

import pytest

from tests.guard.test_hook import call, shell

POLICY = '[permissions]\nread.deny = [".env"]\ncommands.deny = ["terraform apply"]\n'
RULE = '[[rules]]\nforbid_paths = ["vendor/"]\n'
BROKEN = {
    "Latin-1": (f"# café\n{POLICY}".encode("latin-1"), "not UTF-8"),
    "UTF-16": (POLICY.encode("utf-16"), "not UTF-8"),
    "UTF-16 without a mark": (POLICY.encode("utf-16-le"), "not valid TOML"),
    "syntax": (POLICY + "level =\n", "line 4"),
    "one bad value": (POLICY.replace('".env"', '".env", 7'), "permissions.read.deny"),
    "a misspelt list": (POLICY.replace("read.deny", "read.denny"), "read.denny"),
    "a list in place of a table": (POLICY.replace("read.deny", "read"), "permissions.read in"),
    "a bad secret rule": (POLICY + '[[secrets.rules]]\nid = "x"\n', "secrets.rules"),
    "single brackets": (POLICY + '[rules]\nforbid_paths = ["a"]\n', "double-bracket"),
    "too large": (POLICY + "#" * (1 << 20), "larger than"),
}


@pytest.mark.parametrize("kind", BROKEN)
@pytest.mark.parametrize("earlier", ["", "level = 5\n"])
def test_calls_wait_and_the_file_can_be_mended(repo, kind, earlier):
    content, cause = BROKEN[kind]
    repo.write({".gitsentry.toml": earlier, ".env": "A=1"})
    shell(repo, "make"), shell(repo, "make")
    repo.write({".gitsentry.toml": content})
    for answer in (shell(repo, "terraform apply"), call(repo, "Read", file_path=".env")):
        assert answer.decision == "deny" and cause in answer.reasons[0]
    assert call(repo, "Read", file_path=".gitsentry.toml").decision is None
    assert call(repo, "Write", file_path=".gitsentry.toml", content=POLICY).decision == "ask"
    assert shell(repo, "git checkout -- .gitsentry.toml").decision == "ask"
    repo.write({".gitsentry.toml": POLICY})
    assert shell(repo, "make").decision is None


def test_a_link_that_leads_nowhere(repo):
    (repo / ".gitsentry.toml").symlink_to("elsewhere/policy.toml")
    assert "leads nowhere" in shell(repo, "make").reasons[0]


@pytest.mark.parametrize("text", ["\ufeff" + POLICY, f"bets.max_files = 'many'\n{POLICY}"])
def test_what_hides_no_rule_holds_nothing_up(repo, text):
    repo.write({".gitsentry.toml": text.replace("\n", "\r\n")})
    assert "deny list" in shell(repo, "terraform apply").reasons[0]
    assert shell(repo, "make").decision is None


@pytest.mark.parametrize("broken", [RULE.encode("utf-16"), RULE + "at = 'sometimes'\n"])
def test_writes_and_commits_wait_for_an_unreadable_rule(repo, broken):
    repo.sentry("init")
    repo.write({".gitsentry.toml": broken, "vendor/a": "a"})
    assert call(repo, "Write", file_path="vendor/a", content="b").decision == "deny"
    assert call(repo, "Write", file_path=".gitsentry.toml", content=RULE).decision == "ask"
    repo.git("add", "vendor")
    assert "mend" in repo.run("git", "commit", "-m", "Add", code=1).stderr.lower()
