from threading import Thread

import pytest

from tests.integrations.providers import Providers


@pytest.fixture
def providers(monkeypatch):
    """The SDKs, in this process and its children, reach this server and no other."""
    server = Providers()
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for name, value in {
        "OPENAI_BASE_URL": f"{server.url}/v1",
        "OPENAI_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": server.url,
        "ANTHROPIC_API_KEY": "dummy",
        "LANGSMITH_TRACING": "false",
        "LANGCHAIN_TRACING_V2": "false",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    yield server
    server.shutdown()
    server.server_close()
