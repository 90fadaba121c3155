"""One line of `doctor` and the other health reports."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Check(NamedTuple):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str = ""
    fix: Callable[[], object] | None = None  # what `doctor --fix` runs
