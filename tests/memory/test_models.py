"""Where vectors come from: the pinned download, a folder, or an endpoint."""

import json
import shutil
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

TEXTS = ["Customers were billed twice", "The logo is drawn in two colours"]


@contextmanager
def serving(answer):
    """`answer(request, body)` gives the status, the headers and the content."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, content = answer(self, body)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else content)

        do_HEAD = do_POST = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def filled(repo):
    repo.sentry("import", "-", input="\n".join(json.dumps({"text": text}) for text in TEXTS))
    return repo


def best(repo, query="duplicate payment"):
    done = repo.sentry("recall", query, "--json")
    return next((hit["text"] for hit in json.loads(done.stdout)), None), done.stderr


@pytest.fixture
def hub(model, tmp_path, monkeypatch):
    """A model hub on loopback, and an empty folder to download to."""

    class Hub:
        files = {Path(name).name: Path(model.path(name)).read_bytes() for name in model.files}  # noqa: RUF012
        requests = 0
        folder = tmp_path / "models" / model.name

    def answer(request, body):
        Hub.requests += 1
        content = Hub.files.get(request.path.rpartition("/")[2], b"")
        headers = {"X-Repo-Commit": model.revision, "ETag": f'"{sha256(content).hexdigest()}"'}
        return 200 if content and model.revision in request.path else 404, headers, content

    with serving(answer) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("GITSENTRY_MODEL_DIR", str(Hub.folder.parent))
        monkeypatch.delenv("GITSENTRY_MODEL_DOWNLOAD")
        yield Hub


def test_the_first_search_downloads_and_a_hook_never_does(filled, hub):
    filled.hook("UserPromptSubmit", prompt="why were customers billed twice?")
    filled.sentry("maintain")
    assert hub.requests == 0
    assert best(filled)[0] == TEXTS[0]
    before = hub.requests
    assert filled.json("model", "pull")["downloaded"] is False
    assert hub.requests == before


def test_a_file_that_fails_its_checksum_is_not_installed(filled, hub):
    genuine = hub.files["tokenizer.json"]
    hub.files["tokenizer.json"] += b" "
    assert "does not match its checksum" in filled.sentry("model", "pull", code=2).stderr
    assert not (hub.folder / "tokenizer.json").exists()
    hub.files["tokenizer.json"] = genuine
    assert filled.json("model", "pull")["downloaded"]


def test_a_failed_download_is_not_retried_by_every_search(filled, hub):
    hub.files.clear()
    found, notes = best(filled, "logo")
    assert (found, "keyword only" in notes) == (TEXTS[1], True)
    before = hub.requests
    best(filled)
    assert hub.requests == before


def test_a_damaged_model_is_reported_and_fetched_again(filled, hub):
    filled.sentry("model", "pull")
    (hub.folder / "model_quantized.onnx").write_bytes(b"cut short")
    assert filled.json("model", "status", code=1)["state"] == "failing"
    found, notes = best(filled, "logo")
    assert (found, "git sentry model pull" in notes) == (TEXTS[1], True)
    filled.sentry("model", "pull")
    assert best(filled) == (TEXTS[0], "")


def test_the_optimized_copy_changes_no_result_and_may_be_damaged(filled, hub):
    first = filled.json("recall", "duplicate payment")
    assert filled.json("recall", "duplicate payment") == first
    copy = max(hub.folder.glob("optimized-*"), key=lambda file: file.stat().st_size)
    copy.write_bytes(part := copy.read_bytes()[:100_000])
    assert filled.json("recall", "duplicate payment") == first
    assert copy.stat().st_size > len(part)


def test_a_folder_replaces_the_model(filled, model, tmp_path):
    (folder := tmp_path / "my model").joinpath("onnx").mkdir(parents=True)
    shutil.copy(model.path("model_quantized.onnx"), folder / "onnx/model.onnx")
    shutil.copy(model.path("tokenizer.json"), folder)
    filled.git("config", "sentry.model.name", folder)
    assert filled.json("model", "status")["detail"] == "384 dimensions, from a folder"
    assert best(filled) == (TEXTS[0], "")
    filled.git("config", "sentry.model.name", "src")
    assert "absolute path" in best(filled)[1]


def test_a_cloned_repository_chooses_no_endpoint(filled, model):
    seen = []
    with serving(lambda request, body: (seen.append(body), (500, {}, b""))[1]) as url:
        filled.write({".gitsentry.toml": f'[model]\nurl = "{url}"\n'})
        filled.sentry("recall", "logo", code=None)
    assert seen == []


def vector(text):
    return [float("billed" in text or "payment" in text), float("logo" in text), 0.1]


@pytest.mark.parametrize(
    ("given", "path"), [("", "/v1/embeddings"), ("/v1/", "/v1/embeddings"), ("/api/embed",) * 2]
)
def test_an_endpoint_replaces_the_model(filled, model, monkeypatch, given, path):
    seen = []

    def answer(request, body):
        asked = json.loads(body)
        seen.append((request.path, request.headers["Authorization"], asked["model"], body))
        rows = list(map(vector, asked["input"]))
        data = [{"index": n, "embedding": row} for n, row in enumerate(rows)][::-1]
        reply = {"embeddings": rows} if path == "/api/embed" else {"data": data}
        return 200, {}, json.dumps(reply).encode()

    assert best(filled) == (TEXTS[0], "")  # the index now holds another model's vectors
    token = "ghp_" + sha256(b"token").hexdigest()[:36]
    monkeypatch.setenv("GITSENTRY_MODEL_KEY", "key")
    with serving(answer) as url:
        filled.git("config", "sentry.model.url", url + given)
        filled.git("config", "sentry.model.name", "tiny")
        assert best(filled, f"payment {token}") == (TEXTS[0], "")
    assert {request[:3] for request in seen} == {(path, "Bearer key", "tiny")}
    assert not any(token.encode() in request[3] for request in seen)


@pytest.mark.parametrize(
    ("status", "content"),
    [(500, b""), (200, b"<html>"), (200, b"[]"), (200, b'{"embeddings": [[NaN], [1]]}')],
)
def test_a_failing_endpoint_leaves_keyword_search(filled, status, content):
    with serving(lambda request, body: (status, {}, content)) as url:
        filled.git("config", "sentry.model.url", url)
        found, notes = best(filled, "logo")
    assert (found, "keyword only" in notes) == (TEXTS[1], True)
