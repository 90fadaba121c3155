"""Servers and hosts that differ from the usual ones, as their documentation describes them."""

import json
import random
import string

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from gitsentry.base.web import Gate
from gitsentry.mcp.server import build, over_http
from gitsentry.memory.embedding.base import ModelUnavailable, Prefixes
from gitsentry.memory.embedding.endpoint import EndpointEmbedder
from gitsentry.recorder.tracing import otlp
from tests.memory.test_models import serving
from tests.sandbox import tool


@pytest.mark.parametrize(("most", "status"), [(10, 400), (32, 413), (0, 400)])
def test_an_embedding_service_with_small_batches_and_no_first_index(most, status, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    sizes = []

    def answer(request, body):
        sizes.append(len(texts := json.loads(body)["input"]))
        data = [
            {"embedding": [int(t), 1]} | ({"index": n} if n else {}) for n, t in enumerate(texts)
        ]
        return 200 if len(texts) <= most else status, {}, json.dumps({"data": data[::-1]}).encode()

    with serving(answer) as url:
        embedder = EndpointEmbedder("m", Prefixes("", ""), url, str)
        if not most:
            with pytest.raises(ModelUnavailable, match="400"):
                embedder._encode(list(map(str, range(100))), "", 2)
            assert sizes == [64, 32, 16, 8, 4, 2, 1]
            return
        found = embedder._encode(list(map(str, range(100))), "", 2)
    assert [rows[0][0] for rows in found] == list(range(100))
    assert sum(size > most for size in sizes) <= 3


def test_a_browser_at_an_allowed_origin_may_call_mcp(repo):
    app = over_http(build(repo.project()), "t" * 16, (), ["http://localhost:6274/"])
    ask = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    with TestClient(app, base_url="http://127.0.0.1") as http:
        allowed = http.options("/mcp", headers=ask | {"Origin": "http://localhost:6274"})
        foreign = http.options("/mcp", headers=ask | {"Origin": "http://example.invalid"})
        without_token = http.post("/mcp", headers={"Origin": "http://localhost:6274"})
    assert allowed.status_code == 200
    assert allowed.headers["access-control-allow-origin"] == "http://localhost:6274"
    assert "access-control-allow-origin" not in foreign.headers
    assert without_token.status_code == 401


@pytest.mark.parametrize(
    ("listening", "host", "status"),
    [
        ("0.0.0.0", "192.0.2.7:8585", 200),
        ("[::]", "[2001:db8::7]:8585", 200),
        ("0.0.0.0", "rebound.invalid:8585", 421),
        ("192.0.2.7", "192.0.2.7", 200),
        ("127.0.0.1", "192.0.2.7:8585", 421),
    ],
)
def test_the_host_check_fits_the_address(listening, host, status):
    http = TestClient(Gate(PlainTextResponse("in"), "token", hosts=[listening]))  # no socket
    headers = {"Host": host, "Origin": f"https://{host}"}
    assert http.get("/", headers=headers | {"Authorization": "Bearer token"}).status_code == status
    assert http.get("/", headers=headers).status_code == max(status, 401)


def test_otlp_takes_the_service_from_either_variable_and_keeps_a_query(monkeypatch):
    assert otlp.resource().attributes["service.name"] == "gitsentry"
    monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", "service.name=shop")
    assert otlp.resource().attributes["service.name"] == "shop"
    monkeypatch.setenv("OTEL_SERVICE_NAME", "till")
    assert otlp.resource().attributes["service.name"] == "till"
    monkeypatch.setattr(otlp, "OTLPSpanExporter", str)
    assert otlp.exporter("http://127.0.0.1/otel/?a=b") == "http://127.0.0.1/otel/v1/traces?a=b"


MCP_RESULT = """
import { Gitsentry } from "./plugin.mjs"
const hooks = await Gitsentry({ client: {}, directory: process.cwd() })
const result = JSON.parse(process.argv[2])
const call = { tool: "vault_read", sessionID: "s", callID: "c", args: {} }
await hooks["tool.execute.after"](call, result)
console.log(JSON.stringify(result))
"""


def test_opencode_hides_a_secret_in_an_mcp_tools_result(repo, tmp_path):
    repo.sentry("init", "--agent", "opencode")
    (tmp_path / "plugin.mjs").write_text(repo.read(".opencode/plugins/gitsentry.js"))
    (tmp_path / "call.mjs").write_text(MCP_RESULT)
    token = (
        "ghp" + "_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    )
    image = {"type": "image", "data": "AA==", "mimeType": "image/png"}
    parts = [{"type": "text", "text": "found"}, {"type": "resource", "resource": {"text": token}}]
    done = repo.run(tool("node"), tmp_path / "call.mjs", json.dumps({"content": [*parts, image]}))
    assert token not in done.stdout and "found" in done.stdout
    assert image in json.loads(done.stdout)["content"]
