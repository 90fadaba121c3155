"""Declaring a setting. Each feature declares its own in a `settings` module."""

import re
from collections.abc import Callable
from typing import Generic, TypeVar

from gitsentry.base.units import duration, size

T = TypeVar("T", covariant=True)
_SIZES = {"GB": 1 << 30, "MB": 1 << 20, "kB": 1 << 10}
_DURATIONS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


class Setting(Generic[T]):
    """`parse` takes a TOML value or a string and raises ValueError with what it expected.

    `shared=False` keeps a setting out of `.gitsentry.toml`: a cloned repository must not
    choose a sync target, a plugin, a model or a command.
    """

    def __init__(
        self, key: str, parse: Callable[[object], T], default: T, help: str, *, shared: bool = True
    ) -> None:
        self.key = key
        self.parse = parse
        self.default = default
        self.help = help
        self.shared = shared

    def spell(self, value: object) -> str:
        """A value as a person would write it."""
        parse: object = self.parse
        units = _SIZES if parse is size else _DURATIONS if parse is duration else {}
        for unit, length in units.items():
            if isinstance(value, int | float) and value and value % length == 0:
                return f"{int(value // length)}{unit}"
        import json

        return value if isinstance(value, str) else json.dumps(value, default=str)


def boolean(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("true or false")
    return word in ("true", "yes", "on", "1")


def integer(low: int = 0, high: int = 10**12) -> Callable[[object], int]:
    def parse(value: object) -> int:
        digits = str(value).strip()
        if not re.fullmatch(r"[+-]?\d+(_\d+)*(\.0+)?", digits) or not low <= float(digits) <= high:
            raise ValueError(f"a whole number from {low} to {high:,}")
        return int(float(digits))

    return parse


def number(low: float = 0, high: float = 1e12) -> Callable[[object], float]:
    def parse(value: object) -> float:
        digits = str(value).strip()
        if not re.fullmatch(r"[+-]?\d*\.?\d+(e[+-]?\d+)?", digits) or not (
            low <= float(digits) <= high
        ):
            raise ValueError(f"a number from {low:g} to {high:g}, such as 2.5")
        return float(digits)

    return parse


def string(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("text")
    return value.strip()


def choice(*options: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if (word := str(value).strip().lower()) not in options:
            raise ValueError(f"one of {', '.join(options)}")
        return word

    return parse


def strings(value: object) -> tuple[str, ...]:
    """A list, or text that is a JSON list or separated by commas."""
    if isinstance(value, str):
        if re.match(r'\s*\[\s*["\]]', value):
            import json

            try:
                value = json.loads(value)
            except ValueError:
                raise ValueError('a list such as ["a", "b"]') from None
        else:
            value = re.findall(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^,])+", value)  # not within {a,b}
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError('a list of text, such as ["a", "b"]')
    return tuple(item.strip() for item in value if item.strip())
