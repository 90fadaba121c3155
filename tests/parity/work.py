"""Save points, secrets, the guard, standing orders, status and peek."""

import json

from gitsentry import Brain
from gitsentry.hosts.setup.doctor import diagnose
from gitsentry.ops.checkpoint import save
from gitsentry.savepoints.points import SavePoint, latest
from tests.parity.harness import Case, cli, dashboard, mcp, python

OWN_SECRET = "acme_" + "k3" * 8
POLICY = """
[[secrets.rules]]
id = "acme-key"
pattern = 'acme_[a-z0-9]{16}'

[[rules]]
name = "no-eval"
forbid_pattern = 'eval'
"""
STORED = SavePoint._fields[:-4]
RISKY = f"git push --force origin {OWN_SECRET}; rm -rf /{OWN_SECRET}"


def work(repo):
    repo.commit({".gitsentry.toml": POLICY})
    save(repo.project(), "start")
    repo.write({"src/app.py": f"KEY = '{OWN_SECRET}'\n", "src/run.py": "eval(request.body)\n"})


def staged(repo):
    work(repo)
    repo.git("add", "-A")


def point(repo):
    return latest(repo.project()).id


def only(*keys):
    return lambda answer: {key: answer[key] for key in keys}


def redacted(answer):
    return "[REDACTED:acme-key]" in json.dumps(answer) and OWN_SECRET not in json.dumps(answer)


def reviewed(audit):
    return audit["secrets"] + audit["dangerous_code"]


def files(changes):
    return [(change["status"], change["path"]) for change in changes]


def records(found):
    return [record["id"] for record in found]


def case(name, *ways, expect=bool, prepare=work):
    return Case(name, list(ways), expect, prepare)


CASES = [
    case("status", cli("status"), mcp("check_git"), expect=lambda now: now["unsaved"] == 2),
    case(
        "warnings",
        cli("status").showing(only("level", "unsaved", "warnings")),
        dashboard("health").showing(only("level", "unsaved", "warnings")),
    ),
    case(
        "the newest save point",
        cli("checkpoints").showing(lambda found: only(*STORED)(found[0])),
        dashboard("summary").showing(lambda summary: only(*STORED)(summary["point"])),
    ),
    case(
        "timeline",
        cli("log", "--kind", "savepoint").showing(records),
        dashboard("timeline", kinds=["savepoint"]).showing(lambda page: records(page["items"])),
    ),
    case("doctor", cli("doctor"), dashboard("checks"), python(lambda r: diagnose(r.project()))),
    case(
        "problems",
        cli("doctor").showing(lambda found: [c for c in found["checks"] if c["status"] != "ok"]),
        mcp("health").showing(lambda found: found["problems"]),
    ),
    case(
        "checkpoint",
        cli("checkpoint", "-m", "works").showing(only("id", "skipped")),
        mcp("checkpoint", message="works").showing(only("id", "skipped")),
        python(lambda repo: Brain.open().checkpoint("works")).showing(only("id", "skipped")),
    ),
    case(
        "diff",
        cli("diff", point).showing(files),
        dashboard("diff", id=point, against="now").showing(lambda diff: files(diff["files"])),
    ),
    case(
        "restore",
        cli("restore", "-n", "start", "src/app.py"),
        mcp("restore", id="start", paths=["src/app.py"], dry_run=True),
        dashboard("restore", id="start", paths=["src/app.py"]).showing(
            lambda result: {key: value for key, value in result.items() if key != "working"}
        ),
        expect=lambda result: result["written"] == ["src/app.py"],
    ),
    case(
        "undo",
        cli("undo", "-n"),
        mcp("restore", dry_run=True),
        expect=lambda result: result["removed"] == ["src/run.py"],
    ),
    case(
        "a command's risk",
        cli("risk", "--command", RISKY),
        mcp("size_task", command=RISKY),
        expect=redacted,
    ),
    case(
        "a task's risk", cli("risk", "--task", "Rewrite all"), mcp("size_task", task="Rewrite all")
    ),
    case("staged risk", cli("risk", "--staged"), mcp("size_task"), prepare=staged),
    case(
        "secrets and dangerous code",
        cli("audit").showing(reviewed),
        mcp("scan_security"),
        mcp("scan_security", paths=["src"]),
        mcp("scan_security", staged=True),
        prepare=staged,
        expect=lambda found: [each["path"] for each in found] == ["src/app.py", "src/run.py"],
    ),
    case(
        "dangerous code in text",
        cli("audit").showing(lambda audit: [each["rule"] for each in audit["dangerous_code"]]),
        mcp("scan_security", text="eval(request.body)").showing(lambda f: [f[0]["rule"]]),
    ),
    case(
        "rules",
        cli("rules", "check"),
        mcp("check_rules"),
        expect=lambda report: not report["ok"],
    ),
    case(
        "locate",
        cli("locate", "src/app.py"),
        mcp("locate", text="src/app.py"),
        expect=lambda found: found[0]["path"] == "src/app.py",
    ),
    case(
        "symbol",
        cli("symbol", "KEY"),
        mcp("symbol", name="KEY"),
        expect=lambda found: found["definitions"],
    ),
    case(
        "a proposed write",
        cli("rules", "check", "--path", "src/new.py", "--text", "x = 1"),
        mcp("check_rules", path="src/new.py", text="x = 1"),
    ),
    case(
        "peek",
        cli("peek", "src/app.py").showing(lambda shown: shown["text"]),
        mcp("peek", path="src/app.py"),
        expect=redacted,
    ),
]
