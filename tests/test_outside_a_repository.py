"""Commands that fall back on the user-wide store, and the container that serves it."""

import json
import re
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.sandbox import ROOT, Sandbox


@pytest.fixture
def nowhere(tmp_path):
    return Sandbox(tmp_path)


def test_counters_and_wake(nowhere, repo):
    assert nowhere.sentry("wake").stdout == "clean\n"
    nowhere.sentry("attempt", "renew the certificate", "1")
    nowhere.sentry("attempt", "renew the certificate", code=1)
    (item,) = nowhere.json("wake")["items"]
    assert item["kind"] == "budget" and "renew the certificate" in item["text"]
    assert [counter["count"] for counter in nowhere.json("counters")] == [2]
    assert repo.json("counters") == []


def test_the_containers_command_serves_the_volume_behind_its_token(nowhere, monkeypatch):
    monkeypatch.setenv("GITSENTRY_HOME", str(nowhere / "data"))
    nowhere.sentry("remember", "--global", "Invoices are rounded half up")
    lines = re.findall(r"(?m)^(?:ENTRYPOINT|CMD) (.*)", (ROOT / "Dockerfile").read_text())
    argv = [word for line in lines for word in json.loads(line)]
    argv += ["--host", "127.0.0.1", "--port", "0", "--allow-host", "box.invalid", "--json"]
    with subprocess.Popen(argv, cwd=nowhere / "data", stdout=subprocess.PIPE) as server:
        try:
            url = urlsplit(json.loads(server.stdout.readline())["url"])
            token = {"Authorization": f"Bearer {url.fragment.removeprefix('token=')}"}

            def ask(query="memory", **headers):
                with closing(HTTPConnection(url.netloc)) as http:
                    http.request("POST", f"/api/{query}", "{}", headers)
                    return (reply := http.getresponse()).status, reply.read().decode()

            assert "rounded half up" in ask(**token, Host="box.invalid")[1]
            assert ask("health", **token)[0] == 200
            assert ask(Host="box.invalid")[0] == 401
            assert ask(**token, Host="other.invalid")[0] == 421
        finally:
            server.kill()


def test_an_empty_host_is_refused(nowhere):
    assert "--host is empty" in nowhere.sentry("dashboard", "--host", "", code=2).stderr
