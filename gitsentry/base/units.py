"""Sizes and durations as people write them. Each raises ValueError with what it expected."""

import re


def _measure(value: object, units: dict[str, int], expected: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]*)", str(value).strip().lower())
    if not found or found[2] not in units:
        raise ValueError(expected)
    return float(found[1]) * units[found[2]]


def size(value: object) -> int:
    """Bytes. As in git, k, M and G are powers of 1024."""
    units = {"": 1, "b": 1}
    for power, letter in enumerate("kmgt", 1):
        units |= dict.fromkeys((letter, letter + "b", letter + "ib"), 1024**power)
    return int(_measure(value, units, "a size such as 50MB"))


def duration(value: object) -> float:
    """Seconds. A bare number is ambiguous, except for 0."""
    units = {"": 0} if str(value).strip() == "0" else {}
    lengths = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
    for name, length in lengths.items():
        units |= dict.fromkeys((name[0], name[:3], name, name + "s"), length)
    return _measure(value, units, "a duration with its unit, such as 30m, 12h or 7d")
