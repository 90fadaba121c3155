import json
import sys

import pytest
import yaml

from gitsentry.ops.scan import scan
from gitsentry.project import Project
from tests.sandbox import ROOT, Sandbox


def places(findings):
    return [(finding["path"], finding["line"]) for finding in findings]


def test_scanning_paths(repo, token):
    repo.write({".gitignore": ".env\n", ".env": token, "src/é b.py": f"\n{token}"})
    assert places(repo.json("scan", code=1)) == [("src/é b.py", 2)]
    assert places(repo.json("scan", ".", "../.env", cwd="src", code=1)) == [
        ("src/é b.py", 2),
        (".env", 1),
    ]
    assert repo.json("scan", "README.md") == []
    assert places(repo.json("scan", "-", input=f"a\n{token}", code=1)) == [("(stdin)", 2)]
    text = repo.sentry("scan", code=1).stdout
    assert "src/é b.py:2  github-token  ghp_********" in text and token not in text
    assert "does not exist" in repo.sentry("scan", "missing", code=2).stderr
    assert "only one" in repo.sentry("scan", "--staged", "src", code=2).stderr


def test_scanning_many_files_outside_a_repository(tmp_path, token):
    folder = Sandbox(tmp_path)
    folder.write({f"d{n % 7}/{n}.txt": token if n % 300 == 0 else "text" for n in range(900)})
    found = folder.json("scan", code=1)
    assert sorted(places(found)) == [("d0/0.txt", 1), ("d5/600.txt", 1), ("d6/300.txt", 1)]


def test_sarif(repo, token):
    repo.write({"a b.txt": f"\n{token}"})
    [run] = json.loads(repo.sentry("scan", "--format", "sarif", code=1).stdout)["runs"]
    [result] = run["results"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [result["ruleId"]]
    location = result["locations"][0]["physicalLocation"]
    assert location == {"artifactLocation": {"uri": "a%20b.txt"}, "region": {"startLine": 2}}


def test_history_and_a_baseline(repo, make_token):
    token = make_token()
    added = repo.commit({"a.txt": token})
    repo.commit({"a.txt": f"kept\n{token}"})
    repo.commit({"a.txt": "gone"})
    assert [found["commit"] for found in repo.json("scan", "--history", code=1)] == [added]
    assert repo.json("scan", "--history", f"{added}..HEAD") == []
    repo.sentry("scan", "--history", "nothing..HEAD", code=2)
    repo.write({"b.txt": make_token()})
    assert len(repo.json("allow", "--baseline")["added"]) == 2
    assert repo.json("scan", "--history") == repo.json("scan") == []
    assert [found["allowed"] for found in repo.json("scan", "--allowed")] == ["fingerprint"]
    listed = repo.read(".gitsentry-allow")
    repo.write({".gitsentry-allow": listed.upper().replace("\n", "\r\n\r\n").encode("utf-8-sig")})
    repo.write({"c.txt": make_token()})
    assert places(repo.json("scan", code=1)) == [("c.txt", 1)]
    assert token not in repo.sentry("allow", token, code=2).stderr


@pytest.mark.parametrize("pattern", ["(", "a*", "(?<=a)b"])
def test_a_bad_rule_is_an_error(repo, pattern):
    repo.write({".gitsentry.toml": f"[[secrets.rules]]\nid = 'a'\npattern = '{pattern}'\n"})
    assert "secrets.rules" in repo.sentry("scan", code=2).stderr


def test_a_rule_can_name_the_secret_part(repo):
    rule = "[[secrets.rules]]\nid = 'pin'\npattern = 'PIN (?P<secret>[0-9]{6})'\n"
    repo.write({".gitsentry.toml": rule, "a.txt": "\nPIN 482913"})
    assert places(repo.json("scan", code=1)) == [("a.txt", 2)]
    reply = repo.hook(
        "PostToolUse",
        tool_name="Bash",
        tool_input={"command": "ls"},
        tool_response={"stdout": "PIN 482913"},
    )
    assert reply["updatedToolOutput"] == {"stdout": "PIN [REDACTED:pin]"}


def test_audit(repo, make_token):
    repo.write({"run.py": "import os\neval(text)\n"})
    assert places(repo.json("audit")["dangerous_code"]) == [("run.py", 2)]
    old, new = make_token(), make_token()
    repo.commit({"a.txt": old})
    repo.write(
        {"a.txt": "", "<b>|.txt": new, ".env": "A=1", ".env.example": "A=", ".gitignore": "*.key"}
    )
    repo.write({"open.key": "k", "closed.key": "k"})
    (repo / "open.key").chmod(0o644)
    (repo / "closed.key").chmod(0o600)
    report = repo.json("audit", code=1)
    assert places(report["secrets"]) == [("<b>|.txt", 1)]
    assert places(report["history"]) == [("a.txt", 1)]
    assert places(report["env_files"]) == [(".env", 0)]
    assert places(report["key_permissions"]) == [("open.key", 0)]
    assert any("hook" in check["name"] and check["status"] == "fail" for check in report["health"])
    repo.sentry("audit", "-o", "report.md", code=1)
    assert r"| \<b\>\|.txt:1 | github-token |" in repo.read("report.md")
    text = repo.sentry("audit", code=1).stdout
    assert "run.py:2" in text
    assert all(token not in text + repo.read("report.md") + str(report) for token in (old, new))


def test_the_pre_commit_framework(repo, make_token):
    """The shipped entries, run from this environment so that nothing has to be installed."""
    manifest = ROOT / ".pre-commit-hooks.yaml"
    pre_commit = (sys.executable, "-m", "pre_commit")
    repo.run(*pre_commit, "validate-manifest", manifest)
    hooks = [hook | {"language": "system"} for hook in yaml.safe_load(manifest.read_text())]
    config = yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]})
    old = make_token()
    repo.commit({".pre-commit-config.yaml": config, "-old.txt": old})
    assert "-old.txt:1" in repo.run(*pre_commit, "run", "--all-files", code=1).stdout
    repo.run(*pre_commit, "install")
    repo.commit({"-old.txt": f"heading\n{old}"})
    assert repo.json("checkpoints")
    repo.write({"src/app.py": make_token()})
    assert "src/app.py:1" in repo.run("git", "commit", "-am", "Change", code=1).stderr


def test_a_file_named_twice_is_reported_once(repo, token):
    repo.write({"src/a.py": token})
    assert len(scan(repo.project(), [str(repo / "src"), str(repo / "src/../src/a.py")])) == 1


def test_this_project_holds_no_secret():
    folders = [ROOT / name for name in ("gitsentry/secrets", "tests/secrets", "benchmarks", "docs")]
    found = scan(Project.user_wide(), [str(folder) for folder in folders])
    assert [finding.place for finding in found if "__pycache__" not in finding.path] == []
