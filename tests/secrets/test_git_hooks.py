"""Through real `git commit` and `git push`."""

import base64
import json
import random

import pytest

from tests.sandbox import Sandbox, tool


def refused(repo, *args, **options):
    before = repo.git("rev-parse", "-q", "--verify", "HEAD", code=None)
    done = repo.run("git", *(args or ("commit", "-m", "Change")), code=None, **options)
    assert done.returncode and "is blocked" in done.stderr, done.stderr
    assert repo.git("rev-parse", "-q", "--verify", "HEAD", code=None) == before
    return done.stderr


def stage(repo, files):
    repo.write(files)
    repo.git("add", "-A")


def sneak(repo, files, message="Change"):
    stage(repo, files)
    repo.git("commit", "--no-verify", "-qm", message)


def records(repo, kind):
    return [r for r in repo.project().catalog.all() if r.kind == kind]


@pytest.fixture
def remote(hooked, tmp_path):
    bare = Sandbox.create(tmp_path / "remote.git", "--bare")
    hooked.git("remote", "add", "origin", bare.path)
    hooked.git("push", "-q", "origin", "main")
    return bare


def test_a_staged_token_blocks_though_the_working_copy_lost_it(hooked, token):
    stage(hooked, {"config.py": f"import os\nVALUE = '{token}'\n"})
    hooked.write({"config.py": "import os\n"})
    told = refused(hooked)
    assert "config.py:2" in told and "github-token" in told and "git sentry allow" in told
    assert token[4:12] not in told
    [block] = records(hooked, "block")
    assert block.files == ("config.py",) and token not in str(block)


@pytest.mark.parametrize("args", [("-a",), ("src/app.py",)])
def test_commits_with_their_own_index(hooked, token, args):
    hooked.write({"src/app.py": token})
    refused(hooked, "commit", "-m", "Change", *args)
    hooked.write({"src/app.py": "clean\n"})
    hooked.git("commit", "-m", "Change", *args)
    assert hooked.git("show", "HEAD:src/app.py") == "clean"


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_the_first_commit(tmp_path, install, token, algorithm):
    repo = install(Sandbox.create(tmp_path / "new", f"--object-format={algorithm}"))
    stage(repo, {"a.txt": token})
    refused(repo)
    repo.commit({"a.txt": "clean\n"})
    assert repo.git("show", "HEAD:a.txt") == "clean"


def test_a_linked_worktree(hooked, tmp_path, token):
    hooked.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    linked.write({"src/app.py": token})
    refused(linked, "commit", "-am", "Change")


def test_resolving_a_merge(hooked, token):
    hooked.git("checkout", "-qb", "side")
    sneak(hooked, {"README.md": "side\n"})
    hooked.git("checkout", "-q", "main")
    sneak(hooked, {"README.md": "main\n"})
    hooked.git("merge", "side", code=1)
    stage(hooked, {"README.md": f"both {token}\n"})
    refused(hooked)
    hooked.git("commit", "--no-verify", "-qm", "Merge")
    [found] = hooked.json("scan", "--history", code=1)
    assert found["commit"] == hooked.git("rev-parse", "HEAD")


def test_a_merge_blocks_on_unpublished_secrets_only(hooked, remote, token):
    hooked.git("checkout", "-qb", "side")
    sneak(hooked, {"a.txt": token})
    hooked.git("checkout", "-q", "main")
    refused(hooked, "merge", "--no-ff", "-m", "Merge", "side")
    refused(hooked)
    hooked.git("merge", "--abort")
    hooked.git("push", "-q", "--no-verify", "origin", "side")
    hooked.git("merge", "--no-ff", "-m", "Merge", "side")
    hooked.git("push", "-q", "origin", "main")


def test_only_what_a_change_adds_blocks_it(hooked, make_token):
    old, new = make_token(), make_token()
    sneak(hooked, {"a.txt": f"{old}\n"})
    hooked.commit({"a.txt": f"heading\n    {old}\n"})
    hooked.git("mv", "a.txt", "b.txt")
    hooked.git("commit", "-qm", "Rename")
    hooked.git("mv", "b.txt", "c.txt")
    stage(hooked, {"c.txt": f"heading\n    {old}\n{new}\n"})
    told = refused(hooked)
    assert "c.txt:3" in told and "1 secret" in told


def test_no_setting_or_attribute_hides_a_change(hooked, token):
    for key, value in {
        "color.ui": "always",
        "diff.external": "true",
        "diff.relative": "true",
        "diff.hide.textconv": "true",
        "core.bigFileThreshold": "1",
        "log.showSignature": "true",
    }.items():
        hooked.git("config", key, value)
    files = {"a.py": token, "b.txt": token, "c.bin": b"\0\1\2 " + token.encode(), "é \n.x": token}
    stage(hooked, {".gitattributes": "*.py -diff\n*.txt diff=hide\n", **files})
    assert "4 secrets" in refused(hooked)
    hooked.git("commit", "--no-verify", "-qm", "Change")
    assert {found["path"] for found in hooked.json("scan", "--history", code=1)} == set(files)


def test_a_file_in_lfs(hooked, token):
    tool("git-lfs")
    hooked.git("lfs", "install", "--local", "--skip-repo")
    hooked.git("lfs", "track", "*.csv")
    stage(hooked, {"a.csv": f"id\n{token}\n"})
    assert token not in hooked.git("show", ":a.csv")
    assert "a.csv:2" in refused(hooked)


def test_utf16_and_notebooks_have_the_right_line(hooked, token):
    password = "Tr0ub4" + "dor&3x"
    cell = {"cell_type": "code", "source": ["import db\n", f'db.open(password="{password}")\n']}
    script = f"# 上\r\n\r\n$t = '{token}'\r\n".encode("utf-16")
    stage(hooked, {"run.ps1": script, "n.ipynb": json.dumps({"cells": [cell]}, indent=1)})
    told = refused(hooked)
    assert "run.ps1:3 " in told and "n.ipynb:7 " in told


def test_look_alikes_pass(hooked):
    rng = random.Random(1)
    image = base64.b64encode(rng.randbytes(600_000)).decode()
    digests = (base64.b64encode(rng.randbytes(64)).decode() for _ in range(300))
    lock = {f"js-tokens-{n}": {"integrity": f"sha512-{d}"} for n, d in enumerate(digests)}
    files = {
        "n.ipynb": json.dumps({"outputs": [{"data": {"image/png": image}}]}),
        "package-lock.json": json.dumps(lock, indent=1),
        ".env": "API_KEY=<your key>\n",
    }
    hooked.commit(files)
    assert hooked.git("show", "HEAD:.env") == "API_KEY=<your key>"


def test_a_failure_of_git_is_never_clean(hooked):
    stage(hooked, {"a.txt": "text\n"})
    blob = hooked.git("rev-parse", ":a.txt")
    (hooked / f".git/objects/{blob[:2]}/{blob[2:]}").unlink()
    assert "cannot read" in hooked.sentry("scan", "--staged", code=2).stderr
    assert "could not run" in hooked.sentry("git-hook", "pre-commit", code=1).stderr
    (hooked / ".git/index").write_bytes(b"damaged" * 20)
    assert not hooked.sentry("scan", "--staged", "--json", code=2).stdout


def test_commit_messages(hooked, token):
    assert "(commit message):3" in refused(hooked, "commit", "--allow-empty", "-m", f"A\n\n{token}")
    sneak(hooked, {"a.txt": token})
    stage(hooked, {"a.txt": "gone\n"})
    hooked.git("commit", "-v", "-e", "-m", "Remove it", env={"GIT_EDITOR": "true"})


def test_an_applied_patch(hooked, token):
    sneak(hooked, {"a.txt": token})
    patch = hooked.git("format-patch", "-1", "--stdout")
    hooked.git("reset", "-q", "--hard", "HEAD~")
    refused(hooked, "am", input=patch + "\n")


def test_a_push_checks_every_outgoing_commit(hooked, remote, token):
    sneak(hooked, {"a.txt": token})
    culprit = hooked.git("rev-parse", "HEAD")
    sneak(hooked, {"a.txt": "gone\n"})
    assert f"a.txt:1 in {culprit[:10]}" in refused(hooked, "push", "origin", "main")
    refused(hooked, "push", "origin", "HEAD:refs/heads/new")
    refused(hooked, "push", remote.path, "main")
    assert remote.git("rev-list", "--all", "--count") == "1"
    hooked.git("push", "-q", "--no-verify", "origin", "main")
    hooked.git("push", "-q", "origin", "HEAD:refs/heads/new")
    hooked.git("push", "-q", "origin", ":new")


def test_a_push_checks_messages_of_commits_and_tags(hooked, remote, token):
    hooked.git("tag", "-am", f"Deploy with {token}", "v1")
    refused(hooked, "push", "origin", "v1")
    sneak(hooked, {"a.txt": "text\n"}, token)
    refused(hooked, "push", "origin", "main")


def test_a_forced_push_over_commits_that_were_never_fetched(hooked, remote, token):
    other = remote.git("commit-tree", "-m", "Other", "main^{tree}")
    remote.git("update-ref", "refs/heads/main", other)
    hooked.commit({"a.txt": "text\n"})
    hooked.git("push", "-qf", "origin", "main")
    assert remote.git("rev-parse", "main") == hooked.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    "comment", ["gitsentry:allow", "gitleaks:allow", "pragma: allowlist secret"]
)
def test_an_allow_comment_is_audited(hooked, token, comment):
    hooked.commit({"a.py": f"A = '{token}'  # {comment}\n"})
    [override] = records(hooked, "override")
    assert "comment" in override.text and override.files == ("a.py",)


def test_allowing_a_fingerprint(hooked, remote, make_token):
    token = make_token()
    stage(hooked, {"a.py": token})
    [found] = hooked.json("scan", "--staged", code=1)
    assert found["fingerprint"] in refused(hooked)
    hooked.sentry("allow", found["fingerprint"], "-m", "revoked")
    hooked.commit({"a.py": f"\n\n{token}"})
    hooked.git("push", "-q", "origin", "main")
    assert "revoked" in records(hooked, "override")[0].text
    stage(hooked, {"a.py": f"{token}\n{make_token()}"})
    assert "a.py:2" in refused(hooked)


def test_ignored_paths_and_own_rules(hooked, token):
    policy = (
        '[secrets]\nignore = ["data/"]\n[[secrets.rules]]\nid = "acme"\npattern = "acme-[0-9]{6}"\n'
    )
    hooked.commit({".gitsentry.toml": policy, "data/a.txt": token})
    assert "secrets.ignore" in records(hooked, "override")[0].text
    stage(hooked, {"a.txt": "acme-492817"})
    assert "a.txt:1  acme" in refused(hooked)
