"""The session that a program makes its calls through."""

import json
import os
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from inspect import iscoroutine
from typing import Any, Self, TypeVar
from weakref import finalize

from gitsentry.base.errors import SentryError
from gitsentry.base.events import Tool
from gitsentry.base.scrub import scrub
from gitsentry.project import Project, redact
from gitsentry.recorder import read, store
from gitsentry.recorder.breaker import status, trips
from gitsentry.recorder.filing import file_summary
from gitsentry.recorder.maintenance import expire_daily
from gitsentry.recorder.model import Summary, Turn
from gitsentry.recorder.tape import MAX_NESTING, Tape, edit
from gitsentry.recorder.tracing.live import Trace
from gitsentry.sdk.program.messages import make_tool, read_request
from gitsentry.sdk.program.recording import Flight, Recording, Setup
from gitsentry.sdk.program.replies import Reply, read_reply
from gitsentry.sdk.program.streams import AsyncStream, Stream, Tap, settled
from gitsentry.sdk.program.tracing import open_trace
from gitsentry.sdk.program.tripped import CircuitBreakerTripped

T = TypeVar("T")
MAX_ID = 200
MAX_METADATA = 16_000


class Session:
    """Made by `Guard.session`. Threads and tasks may share one."""

    def __init__(
        self,
        setup: Setup,
        id: str | None,
        metadata: Mapping[str, Any],
        parent: "Session | str | None",
        traceparent: str | None,
    ) -> None:
        check_id(id)
        self.id = store.storable(id or os.urandom(8).hex())
        self._setup, self._named, self._closed = setup, id is not None, False
        self._taps: dict[Tap, None] = {}
        above = parent.recording if isinstance(parent, Session) else None
        if above and above.setup.project.home != setup.project.home:
            raise SentryError("a session and its parent must be in the same repository")
        parent_id = parent.id if isinstance(parent, Session) else parent or ""
        self.recording: Recording = Recording(setup, self.id, Trace(), above)
        summary = edit(
            setup.project, self.id, partial(self._open, _kept(setup.project, metadata), parent_id)
        )
        inherited = traceparent or (above.trace.traceparent if above else "")
        self.recording.trace = open_trace(setup.tracer_provider, summary, inherited)

    def call(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        """Call `function`, unless the breaker stops it, and record what it sends and returns."""
        if kwargs.get("stream") is True:
            return self.stream(function, *args, **kwargs)  # type: ignore[return-value]
        with self._turn(function, args, kwargs) as keep:
            if iscoroutine(response := function(*args, **kwargs)):
                response.close()
                raise SentryError("this function is asynchronous", "Use `await session.acall(…)`.")
            keep(response)
        return response

    async def acall(self, function: Callable[..., Awaitable[T]], /, *args: Any, **kwargs: Any) -> T:
        if kwargs.get("stream") is True:
            return await self.astream(function, *args, **kwargs)  # type: ignore[return-value]
        with self._turn(function, args, kwargs) as keep:
            response: T = await settled(function(*args, **kwargs))
            keep(response)
        return response

    def stream(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Stream:
        """As `call`, for a function that returns events, or a context manager that gives them."""
        tap, flight = self._tap(function, args, kwargs)
        with self.recording.trace.current(flight.span):
            stream = Stream(tap, partial(function, *args, **kwargs))
        finalize(stream, _dropped, tap)
        return stream

    def astream(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> AsyncStream:
        def begin(stream: AsyncStream) -> tuple[Tap, Callable[[], Awaitable[Any]]]:
            tap, flight = self._tap(function, args, kwargs)
            finalize(stream, _dropped, tap)

            async def send() -> Any:
                with self.recording.trace.current(flight.span):
                    return await settled(function(*args, **kwargs))

            return tap, send

        return AsyncStream(begin)

    @contextmanager
    def tool(self, name: str, arguments: Any = None, *, id: str = "") -> Iterator[None]:
        """Record a tool that the block runs. It failed if the block raises."""
        tool, began = self.start_tool(name, arguments, id), time.perf_counter()
        try:
            yield
        except Exception as error:
            self.end_tool(tool, began, f"{type(error).__name__}: {error}", failed=True)
            raise
        self.end_tool(tool, began, "", failed=False)

    def start_tool(self, name: str, arguments: Any, id: str) -> Tool:
        self.recording.permit(name)
        self.recording.admit(budgets=False)
        return make_tool(self.recording.claim(name, id), name, arguments)

    def end_tool(self, tool: Tool, began: float, output: str, *, failed: bool) -> None:
        """A trip that this causes is raised by the next call or tool."""
        took = round((time.perf_counter() - began) * 1000, 1)
        with suppress(CircuitBreakerTripped):
            ended = tool._replace(output=output, failed=failed, duration_ms=took)
            self.recording.admit([ended], budgets=False)

    def check(self) -> None:
        """Raise `CircuitBreakerTripped` if the next call would."""
        self.recording.admit()

    def child(self, *, metadata: Mapping[str, Any] = {}) -> "Session":
        """A session of its own, whose spending also counts against this one's limits."""
        return Session(self._setup, None, metadata, self, None)

    def resume(self) -> None:
        """Go on after a trip. A budget that was spent starts afresh."""
        trips.resume(self._setup.project, self.id)

    @property
    def summary(self) -> Summary:
        return self.recording.summary()

    @property
    def turns(self) -> list[Turn]:
        return read.turns(self._setup.project, self.id)

    @property
    def traceparent(self) -> str:
        """The W3C header that makes another service's spans part of this session's trace."""
        return self.recording.trace.traceparent

    def close(self) -> None:
        if self._closed:
            return
        for tap in list(self._taps):
            with suppress(CircuitBreakerTripped):
                tap.end()
        self._closed = True
        self.recording.save()
        summary = edit(self._setup.project, self.id, self._end)
        file_summary(self._setup.project, self.id)
        self.recording.trace.close(summary)
        expire_daily(self._setup.project)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        self.close()

    def _open(self, metadata: dict[str, Any], parent: str, tape: Tape) -> Summary:
        self.recording.open(tape, metadata, parent)
        line = [member.state.get("parent") for member in (tape, *tape.ancestors())]
        if self.id in line or len(line) > MAX_NESTING:
            raise SentryError(f"sessions are nested in a ring, or deeper than {MAX_NESTING}")
        tape.touch(waited=True)
        tape.state.update(saves=self._setup.save_points, ended=False, branch=self._setup.branch())
        return tape.summary()

    def _end(self, tape: Tape) -> Summary:
        self.recording.open(tape)
        tape.touch()
        tape.state["ended"] = True
        if not self._named and (trip := status.in_force(tape.state.get("trip"))):
            trips.retire(self._setup.project, trip)
        return tape.summary()

    def _begin(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Flight:
        if not callable(function):
            raise SentryError(
                f"the first argument is a {type(function).__name__}, not a function",
                "Pass the function itself, then its arguments.",
            )
        given = function.keywords | kwargs if isinstance(function, partial) else kwargs
        flight = self.recording.begin(read_request(args, given, first=not self.recording.has_turns))
        if _sdk(function) and (headers := self.recording.trace.headers(flight.span)):
            kwargs["extra_headers"] = headers | dict(given.get("extra_headers") or {})
        return flight

    @contextmanager
    def _turn(
        self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Iterator[Callable[[Any], None]]:
        flight, responses = self._begin(function, args, kwargs), list[Any]()
        try:
            with self.recording.trace.current(flight.span):
                yield responses.append
        except BaseException as error:
            # OpenAI's `parse` raises on a response that was cut short, and is billed.
            reply = read_reply(getattr(error, "completion", ""))
            ending = "error" if isinstance(error, Exception) else "abandoned"
            self.recording.finish(flight, reply, ending, error)
            raise
        self.recording.finish(flight, read_reply(responses[0]), "ok", None)

    def _tap(
        self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Tap, Flight]:
        if _sdk(function) and function.__name__ == "create":
            kwargs["stream"] = True
        # OpenAI's chat streams report usage only when they are asked to.
        options = kwargs.get("stream_options") or {}
        ask = _sdk(function) == "openai" and "messages" in kwargs and "include_usage" not in options
        if ask:
            kwargs["stream_options"] = {**options, "include_usage": True}
        flight = self._begin(function, args, kwargs)

        def finish(reply: Reply, ending: str, error: BaseException | None) -> None:
            self._taps.pop(tap, None)
            self.recording.finish(flight, reply, ending, error)

        tap = Tap(finish, hide_usage=ask)
        self._taps[tap] = None
        return tap, flight


def check_id(id: object) -> None:
    if id is not None and not (isinstance(id, str) and 0 < len(id) <= MAX_ID and redact(id) == id):
        raise SentryError(f"a session's id is text of 1 to {MAX_ID} characters, and not a secret")


def _dropped(tap: Tap) -> None:
    """A stream was let go of. In the midst of a write, that waits for the session's end."""
    if not store.mid_change():
        with suppress(CircuitBreakerTripped):
            tap.end()


def _sdk(function: Any) -> str:
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    return package if package in ("openai", "anthropic") else ""


def _kept(project: Project, metadata: Mapping[str, Any]) -> dict[str, Any]:
    try:
        text = json.dumps(dict(metadata), default=str, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise SentryError(f"a session's metadata must be JSON values by name: {error}") from None
    if len(text) > MAX_METADATA:
        raise SentryError(f"a session's metadata is over the limit of {MAX_METADATA:,} characters")
    return dict(scrub(json.loads(text), project.redact))
