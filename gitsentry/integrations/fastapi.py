"""Guard for FastAPI: a session for each request, and 429 when the breaker trips."""

from collections.abc import Callable, Iterator

from fastapi import HTTPException, Request

from gitsentry.base.errors import SentryError
from gitsentry.sdk.program.session import check_id
from gitsentry.session.api import CircuitBreakerTripped, Guard, Session


def session_dependency(
    guard: Guard, *, key: Callable[[Request], str | None] | None = None
) -> Callable[[Request], Iterator[Session]]:
    """For `Depends`. Requests for which `key` gives the same text share one session's limits."""

    def dependency(request: Request) -> Iterator[Session]:
        # The route's pattern, since the path itself may hold a user's data.
        route = getattr(request.scope.get("route"), "path", "")
        id = (key(request) if key else None) or None
        try:
            check_id(id)
        except SentryError as error:
            raise HTTPException(400, str(error)) from None
        with guard.session(
            id,
            metadata={"method": request.method, "route": route},
            traceparent=request.headers.get("traceparent"),
        ) as session:
            try:
                session.check()  # once a streamed response has begun, its status cannot change
                yield session
            except CircuitBreakerTripped as trip:
                detail = {"error": "circuit_breaker", "rule": trip.rule, "session": session.id}
                raise HTTPException(429, detail) from trip

    return dependency
