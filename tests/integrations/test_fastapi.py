import runpy

from fastapi.testclient import TestClient

from tests.sandbox import ROOT


def test_a_user_whose_budget_is_spent_gets_429_and_others_do_not(providers, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    repo.git("config", "sentry.breaker.max-turns", 2)
    client = TestClient(runpy.run_path(str(ROOT / "examples/fastapi_service.py"))["app"])

    def ask(user):
        return client.post("/ask", params={"question": "Hi"}, headers={"x-user": user})

    assert [ask(user).status_code for user in "aaaab"] == [200, 200, 429, 429, 200]
    assert ask("a").json()["detail"]["rule"] == "turns" and len(providers.requests) == 3
    assert ask("x" * 500).status_code == 400
    assert len(repo.json("sessions", "--meta", "route=/ask")) == 2
    repo.sentry("resume", "a")
    assert ask("a").json() == {"answer": "Hello there"}
