"""A program's trace, as it is without a tracer provider: it does nothing."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from gitsentry.recorder.model import Call, Summary, Turn


class Trace:
    def __init__(self, traceparent: str = "") -> None:
        self.traceparent = traceparent

    def start_turn(self, turn: Turn) -> Any:
        return None

    def current(self, span: Any) -> AbstractContextManager[object]:
        return nullcontext()

    def headers(self, span: Any) -> dict[str, str]:
        return {}

    def end_turn(self, span: Any, turn: Turn, error: BaseException | None) -> None:
        pass

    def add_call(self, call: Call) -> None:
        pass

    def close(self, summary: Summary) -> None:
        pass
