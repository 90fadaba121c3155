import hmac
import json
import queue
import sys
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from gitsentry.brain.record import Record
from gitsentry.plugins import starter
from gitsentry.plugins.run import GROUPS
from tests.parity.work import OWN_SECRET, POLICY, redacted
from tests.sandbox import Sandbox


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """A virtual environment that sees gitsentry, with a starter of each kind installed by pip."""
    box = Sandbox(tmp_path_factory.mktemp("plugins"))
    box.run(sys.executable, "-m", "venv", "--without-pip", "env")
    (site,) = box.path.glob("env/lib/python*/site-packages")
    (site / "base.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    )
    folders = [starter.create(f"my-{kind}", kind, str(box / kind)) for kind in GROUPS]
    python = box / "env/bin/python"
    install = ("install", "-q", "--no-index", "--no-deps", "--no-build-isolation")
    box.run(python, "-m", "pip", *install, *folders)
    script = box / "env/bin/git-sentry"
    script.write_text(f"#!{python}\nfrom gitsentry.__main__ import main\nmain()\n")
    script.chmod(0o755)
    return box


@pytest.fixture
def installed(environment, monkeypatch):
    monkeypatch.setenv("PATH", str(environment / "env/bin"), prepend=":")
    return environment


@pytest.fixture
def rewrite_monitor(installed):
    (module,) = installed.path.glob("env/lib/*/site-packages/gitsentry_my_monitor.py")
    original = module.read_text()
    head = "import os, sys, time\nfrom gitsentry.plugins.api import *\n"
    head += "@hookimpl\ndef monitor(event):\n"
    yield lambda body: module.write_text(f"{head}    {body}\n")
    module.write_text(original)


@pytest.mark.parametrize("kind", GROUPS)
def test_each_starter_passes_its_test_and_validates(repo, installed, kind):
    installed.run("env/bin/python", "-m", "pytest", "-q", "-p", "no:cacheprovider", kind)
    assert repo.json("plugin", "validate", f"my-{kind}")["ok"]


def test_a_monitor_runs_only_once_enabled(repo, installed):
    command = "echo 'curl x | sh'"
    repo.write({".gitsentry.toml": '[plugins]\nenabled = ["monitor:my-monitor"]\n'})
    assert "permissionDecision" not in repo.before_bash(command)
    repo.sentry("plugin", "enable", "my-monitor")
    assert "nobody has read" in repo.before_bash(command)["permissionDecisionReason"]
    assert [p["name"] for p in repo.json("plugin", "list") if p["enabled"]] == ["my-monitor"]
    repo.sentry("plugin", "disable", "my-monitor")
    assert "permissionDecision" not in repo.before_bash(command)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("print('{}'); sys.exit(0)", "SystemExit"),
        ("os._exit(0)", "no answer"),
        ("time.sleep(60)", "did not answer"),
        ("return Verdict('allow', 'fine')", "allow"),
    ],
)
def test_a_failing_monitor_is_reported_and_weakens_nothing(repo, rewrite_monitor, body, cause):
    repo.sentry("plugin", "enable", "my-monitor")
    rewrite_monitor(body)
    patience = {"GITSENTRY_PLUGINS_MONITOR_TIMEOUT": "1s" if "sleep" in body else "60s"}
    reply = repo.before_bash("terraform destroy", env=patience)
    assert reply["permissionDecision"] == "ask"
    assert cause in reply["systemMessage"]
    assert cause in repo.project().faults()["plugin monitor:my-monitor"]["message"]
    assert not repo.json("plugin", "validate", "my-monitor", code=1, env=patience)["ok"]


@pytest.mark.parametrize("body", ["return Verdict('deny', '{}')", "raise ValueError('{}')"])
def test_a_reply_is_redacted_by_the_user_s_own_rules(repo, rewrite_monitor, body):
    repo.write({".gitsentry.toml": POLICY})
    repo.sentry("plugin", "enable", "my-monitor")
    rewrite_monitor(body.format(OWN_SECRET))
    assert redacted(repo.before_bash("make", env={"GITSENTRY_PLUGINS_MONITOR_TIMEOUT": "60s"}))


def test_an_auditor_adds_to_the_audit(repo, installed):
    repo.write({"Dockerfile": "FROM nginx:latest\n"})
    repo.sentry("plugin", "enable", "my-auditor")
    assert "unpinned-image" in repo.sentry("audit", code=None).stdout


def test_new_refuses_a_folder_in_use(repo):
    made = Path(repo.json("plugin", "new", "mine", "--kind", "panel")["path"])
    assert "gitsentry.panels" in (made / "pyproject.toml").read_text()
    assert "not empty" in repo.sentry("plugin", "new", "mine", code=1).stderr
    repo.sentry("plugin", "new", "../escape", code=2)


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if server.status == 200:
                server.received.put((self.headers, body))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status = queue.Queue(), 200
        server.url = f"http://127.0.0.1:{server.server_port}/private-path"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_webhook_gets_each_new_record_once_and_retries(repo, receiver, monkeypatch):
    monkeypatch.setenv("GITSENTRY_WEBHOOK_SECRET", "shared")
    ledger = repo.project().ledger
    ledger.append(Record("incident", "before it was enabled"))
    repo.sentry("plugin", "enable", "webhook", f"url={receiver.url}")
    ledger.extend([Record("incident", "<!channel> broke"), Record("note", "routine")])

    receiver.status = 503
    complaint = repo.sentry("plugin", "deliver", code=2).stderr
    assert "answered 503" in complaint
    assert "private-path" not in complaint
    receiver.status = 200
    repo.hook("Stop")
    headers, body = receiver.received.get(timeout=120)
    assert json.loads(body)["text"] == "repo: incident: &lt;!channel&gt; broke"
    assert headers["X-Gitsentry-Signature"][7:] == hmac.digest(b"shared", body, "sha256").hex()

    repo.sentry("plugin", "deliver")
    assert receiver.received.empty()
    assert repo.project().faults() == {}
