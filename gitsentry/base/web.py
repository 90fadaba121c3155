"""Serving on this machine to the holder of a token: what the dashboard and MCP share."""

import ipaddress
import socket
from collections.abc import Callable, Collection
from secrets import compare_digest

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gitsentry.base.errors import SentryError

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}  # and one at which each can be reached


class Gate:
    """Refuses a foreign Host (DNS rebinding), a foreign Origin, and a missing bearer token."""

    def __init__(
        self,
        app: ASGIApp,
        token: str,
        *,
        hosts: Collection[str] = (),
        origins: Collection[str] = (),
        is_public: Callable[[str], bool] = lambda path: False,
    ) -> None:
        self._app = app
        self._expected = f"bearer {token}".encode()
        self._hosts = {host.lower() for host in (*LOOPBACK, *hosts)}
        self._origins = {origin.lower().rstrip("/") for origin in origins}
        self._is_public = is_public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if not self._answers_to(name if port.isdigit() else host):
            return PlainTextResponse("This Host is not allowed. --allow-host adds one.", 421)
        origin = headers.get("origin")
        own = (f"http://{host}", f"https://{host}")  # the second, behind a proxy
        if origin is not None and origin.lower() not in {*own, *self._origins}:
            return PlainTextResponse("This Origin is not allowed.", 403)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = f"{scheme.lower()} {token}".encode()
        if not (self._is_public(scope["path"]) or compare_digest(given, self._expected)):
            return PlainTextResponse("A token is needed.", 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _answers_to(self, name: str) -> bool:
        """On every address, any address will do: only a name can be rebound."""
        try:
            ipaddress.ip_address(name.strip("[]"))
        except ValueError:
            return name in self._hosts
        return not self._hosts.isdisjoint({name, *EVERY_ADDRESS})


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def listen(host: str, port: int) -> socket.socket:
    if not host:  # as an unset variable gives it; the system would take it for every address
        raise SentryError("--host is empty", "Give an address, or 0.0.0.0 for all of them.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SentryError(
            f"cannot listen on {host}:{port}: {error.strerror}",
            "Check --host, or choose another --port.",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])
