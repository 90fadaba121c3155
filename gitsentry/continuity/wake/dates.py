"""Dates as data files spell them. One that could mean two days is never guessed."""

import re
import warnings
from collections.abc import Iterable
from datetime import datetime

_NUMERIC = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)\b")
_EPOCH = re.compile(r"\d{10}(\.\d+)?|\d{13}")
_UNKNOWN = ("", "-", "n/a", "na", "none", "null", "nan")


def order_shown(values: Iterable[str]) -> str:
    """One date such as 25/12/2026 settles the order of a whole column."""
    pairs = [found for found in map(_NUMERIC.match, values) if found and len(found[3]) == 4]
    day_first = any(int(found[1]) > 12 for found in pairs)
    month_first = any(int(found[2]) > 12 for found in pairs)
    return "" if day_first == month_first else "day-first" if day_first else "month-first"


def moment(value: str, order: str) -> float | None:
    """Seconds since the epoch. With no zone it is local time; with no time, the end of that day."""
    if value.lower() in _UNKNOWN:
        return None
    if _EPOCH.fullmatch(value):
        return float(value) / (1000 if value.isdigit() and len(value) == 13 else 1)
    try:
        when = datetime.fromisoformat(value)
    except ValueError:
        when = _spelled(value, order)
    timeless = ":" not in value and not (when.hour or when.minute)
    try:
        return when.timestamp() + 86399 * timeless
    except (ValueError, OverflowError, OSError):
        raise ValueError("is not a date that can be used") from None


def _spelled(value: str, order: str) -> datetime:
    from dateutil import parser

    numeric = _NUMERIC.match(value)
    if numeric and not order and (int(numeric[1]) != int(numeric[2]) or len(numeric[3]) == 2):
        raise ValueError('is ambiguous: set date_order = "day-first" or "month-first"')
    day_first = bool(numeric) and order == "day-first"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # an unknown zone would be taken as local time
            # A part that is left out comes from the default, so two defaults give two answers.
            (when,) = {
                parser.parse(value[:100], default=datetime(2000 + n, n, n), dayfirst=day_first)
                for n in (1, 3)
            }
    except (ValueError, OverflowError, Warning):
        raise ValueError("is not a date such as 2027-01-31 or 2027-01-31T09:00Z") from None
    return when
