"""The server: the page's files for anyone on this machine, its data for the token's holder."""

import asyncio
import json
import threading
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from inspect import signature
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from gitsentry.base.errors import SentryError
from gitsentry.base.web import Gate
from gitsentry.dashboard.page import STATIC, as_json, asset, policy
from gitsentry.dashboard.queries import QUERIES
from gitsentry.project import Project, safe_description

MAX_REQUEST = 1 << 20
_WORKERS = 8  # more than a browser's connections, so that a slow check holds nothing up
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": policy("'self'", "connect-src 'self'", "frame-ancestors 'none'"),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def build(root: str | None, token: str, hosts: Collection[str] = ()) -> ASGIApp:
    """With no `root`, over the user-wide brain. `hosts` are its names besides loopback's."""
    files = {path.name: path.suffix for path in STATIC.iterdir() if path.suffix in _TYPES}
    pool, worker = ThreadPoolExecutor(_WORKERS), threading.local()

    def answer(name: str, body: bytes) -> Response:
        try:
            if not hasattr(worker, "project"):  # its connections belong to one thread
                worker.project = (
                    Project.open(root, lenient=True) if root else Project.user_wide(lenient=True)
                )
            worker.project.settings.refresh()
            return _json(QUERIES[name](worker.project, **_arguments(name, body)))
        except Exception as error:
            status = 400 if isinstance(error, SentryError) else 500
            return _json(
                {"error": safe_description(error, getattr(worker, "project", None))}, status
            )

    async def api(request: Request) -> Response:
        if (name := request.path_params["name"]) not in QUERIES:
            return _json({"error": "there is no such query"}, 404)
        body = b""
        async for piece in request.stream():
            if len(body := body + piece) > MAX_REQUEST:
                return _json({"error": f"a request is at most {MAX_REQUEST:,} bytes"}, 413)
        return await asyncio.wrap_future(pool.submit(answer, name, body))

    async def file(request: Request) -> Response:
        if (name := request.path_params.get("name", "index.html")) not in files:
            return _json({"error": "there is no such file"}, 404)
        return Response(asset(name), headers=_HEADERS, media_type=_TYPES[files[name]])

    routes = [Route("/", file), Route("/{name}", file), Route("/api/{name}", api, methods=["POST"])]
    public = {"/", *(f"/{name}" for name in files)}
    return Gate(Starlette(routes=routes), token, hosts=hosts, is_public=public.__contains__)


def _arguments(name: str, body: bytes) -> dict[str, Any]:
    """The request's fields, checked against the query's signature."""
    expected = signature(QUERIES[name])
    try:
        given = json.loads(body or "{}")
        expected.bind(None, **given)
        types = expected.parameters
        return {key: msgspec.convert(value, types[key].annotation) for key, value in given.items()}
    except (ValueError, TypeError, RecursionError) as error:
        raise SentryError(f"the request is not valid: {error}") from None


def _json(value: object, status: int = 200) -> Response:
    return Response(as_json(value), status, _HEADERS, "application/json")
