import runpy

import pytest

from gitsentry.recorder import read
from tests.sandbox import ROOT


@pytest.mark.parametrize("name", ["anthropic_agent", "openai_chat", "langchain_chain", "tracing"])
def test_the_example_runs(providers, repo, monkeypatch, capsys, name):
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", providers.url)
    runpy.run_path(str(ROOT / f"examples/{name}.py"), run_name="__main__")
    assert "Hello there" in capsys.readouterr().out
    assert sum(s.turns for s in read.sessions(repo.project())) == len(providers.requests) > 0
    assert bool(providers.traces) == (name == "tracing")
