"""A stand-in for an SDK's client that sends its model calls through a session."""

from collections.abc import Collection
from functools import partial
from typing import Any

from gitsentry.base.errors import SentryError
from gitsentry.session.api import Session


class Proxy:
    """`routes` are the resources that call a model, as dotted paths from the client."""

    def __init__(
        self, target: Any, session: Session, routes: Collection[str], path: str = ""
    ) -> None:
        self._target, self._session, self._routes, self._path = target, session, routes, path

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._target, name)
        path = self._path if name == "with_raw_response" else f"{self._path}.{name}".lstrip(".")
        if name == "with_streaming_response" or (name == "tool_runner" and self._path):
            raise SentryError(
                f"calls made by `{name}` would go unrecorded", "Use `create` or `stream`."
            )
        if not path or any(f"{route}.".startswith(f"{path}.") for route in self._routes):
            return self._like(found, path)
        if path in ("with_options", "copy"):
            return lambda **options: self._like(found(**options), "")
        if self._path not in self._routes or name not in ("create", "parse", "stream"):
            return found
        session = self._session
        if any(kind.__name__.startswith("Async") for kind in type(self._target).__mro__):
            return partial(session.astream if name == "stream" else session.acall, found)
        return partial(session.stream if name == "stream" else session.call, found)

    def _like(self, target: Any, path: str) -> "Proxy":
        return Proxy(target, self._session, self._routes, path)

    def __enter__(self) -> "Proxy":
        return self._like(self._target.__enter__(), self._path)

    def __exit__(self, *error: object) -> None:
        self._target.__exit__(*error)

    async def __aenter__(self) -> "Proxy":
        return self._like(await self._target.__aenter__(), self._path)

    async def __aexit__(self, *error: object) -> None:
        await self._target.__aexit__(*error)
