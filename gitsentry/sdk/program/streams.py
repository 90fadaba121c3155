"""Passing a stream through while it is recorded."""

from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from contextlib import AsyncExitStack, ExitStack
from inspect import isawaitable
from typing import Any, Self

from gitsentry.recorder.usage import field, text_field
from gitsentry.sdk.program.replies import Collector, Reply

Finish = Callable[[Reply, str, BaseException | None], object]


class Tap:
    """One stream's record. It ends once, however the stream does."""

    def __init__(self, finish: Finish, *, hide_usage: bool) -> None:
        self._finish: Finish | None = finish
        self._hide_usage = hide_usage
        self._collector = Collector()

    def passes(self, event: Any) -> bool:
        """A chunk that only gitsentry asked for has no `choices[0]`, which callers expect."""
        self._collector.add(event)
        return not (self._hide_usage and field(event, "choices") == [] and field(event, "usage"))

    def end(self, *, exhausted: bool = False, error: BaseException | None = None) -> None:
        if finish := self._finish:
            self._finish = None
            status = "ok" if exhausted or self._collector.complete else "abandoned"
            if isinstance(error, Exception):
                status = "error"
            finish(self._collector.reply(), status, error)


def _text_of(event: Any) -> str:
    is_delta = field(event, "type") == "content_block_delta"
    return text_field(event, "delta", "text") if is_delta else ""


def _drains(name: str) -> bool:
    """These methods of an SDK's stream read it to its end, which must go through the tap."""
    return name == "until_done" or name.startswith("get_final_")


class Stream:
    """Iterate over it, in a `with` block or not. Other attributes are those of the SDK's."""

    def __init__(self, tap: Tap, send: Callable[[], Any]) -> None:
        self._tap, self._open = tap, ExitStack()
        self._source: Any = None
        try:
            source = send()
            if hasattr(source, "__enter__"):
                source = self._open.enter_context(source)
            elif hasattr(source, "close"):
                self._open.callback(source.close)
            self._source, self._events = source, iter(source)
        except BaseException as error:
            tap.end(error=error)
            raise

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        while True:
            try:
                event = next(self._events)
            except BaseException as error:
                done = isinstance(error, StopIteration)
                with self._open:
                    self._tap.end(exhausted=done, error=None if done else error)
                raise
            if self._tap.passes(event):
                return event

    @property
    def text_stream(self) -> Iterator[str]:
        return filter(None, map(_text_of, self))

    def close(self) -> None:
        with self._open:
            self._tap.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._source, name)

        def drained() -> Any:
            for _ in self:
                pass
            return found()

        return drained if _drains(name) else found


class AsyncStream:
    """As `Stream`. The request is sent at the first `await`, `async with` or `async for`."""

    def __init__(self, begin: Callable[[Self], tuple[Tap, Callable[[], Awaitable[Any]]]]) -> None:
        self._begin, self._open = begin, AsyncExitStack()
        self._tap: Tap | None = None
        self._source: Any = None

    async def __aenter__(self) -> Self:
        if self._tap:
            return self
        self._tap, send = self._begin(self)
        try:
            source = await send()
            if hasattr(source, "__aenter__"):
                source = await self._open.enter_async_context(source)
            elif hasattr(source, "aclose"):
                self._open.push_async_callback(source.aclose)
            self._source, self._events = source, aiter(source)
        except BaseException as error:
            self._tap.end(error=error)
            raise
        return self

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Any:
        await self
        assert self._tap
        while True:
            try:
                event = await anext(self._events)
            except BaseException as error:
                done = isinstance(error, StopAsyncIteration)
                async with self._open:
                    self._tap.end(exhausted=done, error=None if done else error)
                raise
            if self._tap.passes(event):
                return event

    @property
    def text_stream(self) -> AsyncIterator[str]:
        return (text async for event in self if (text := _text_of(event)))

    async def close(self) -> None:
        async with self._open:
            if self._tap:
                self._tap.end()

    aclose = close

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    def __getattr__(self, name: str) -> Any:
        async def drained() -> Any:
            async for _ in self:
                pass
            return await getattr(self._source, name)()

        return drained if _drains(name) else getattr(self._source, name)


async def settled(value: Any) -> Any:
    return await value if isawaitable(value) else value
