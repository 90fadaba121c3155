"""Dates and times as people and other programs write them.

With no zone, a time is local. A date that could mean two days is never guessed.
"""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from gitsentry.base.errors import SentryError
from gitsentry.base.units import duration

_NUMERIC = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)\b")
_EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
_TIME_OF_DAY = re.compile(r"\d:\d\d|\dT\d|\d\s*[ap]m\b", re.IGNORECASE)
_LONGEST = 100


class Ambiguous(ValueError):
    pass


def moment(text: str, *, order: str = "", end: bool = False) -> datetime:
    """In UTC. As an `end`, a date with no time of day is that day's last moment.

    `order` is day-first or month-first. Raises ValueError with what is wrong.
    """
    text = text.strip()
    try:
        if _EPOCH.fullmatch(text):
            number = float(text)
            return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
        when = _read(text, order or order_shown([text]))
        if end and not _TIME_OF_DAY.search(text):
            when = when.replace(hour=23, minute=59, second=59, microsecond=999_000)
        return when.astimezone(UTC)
    except Ambiguous:
        raise
    except (ValueError, OverflowError, OSError, Warning):
        raise ValueError("is not a date such as 2027-01-31 or 2027-01-31T09:00Z") from None


def order_shown(values: Iterable[str]) -> str:
    """One date such as 25/12/2026 settles the order of a whole column."""
    pairs = [found for found in map(_NUMERIC.match, values) if found and len(found[3]) == 4]
    day_first = any(int(found[1]) > 12 for found in pairs)
    month_first = any(int(found[2]) > 12 for found in pairs)
    return "" if day_first == month_first else "day-first" if day_first else "month-first"


def stored_time(value: object, *, end: bool = False) -> str:
    """A date, a time or a Unix time in the form of `clock.iso`."""
    try:
        return _stored(moment(str(value), end=end))
    except Ambiguous as error:
        raise SentryError(f"the date {value!r} {error}", "Write it as 2027-01-31.") from None
    except ValueError as error:
        raise SentryError(f"{str(value)[:60]!r} {error}") from None


def boundary(text: str, *, end: bool = False, ahead: bool = False) -> str:
    """One side of a period: a time, a duration before now (after it, if `ahead`), or open."""
    if not (text := str(text or "")):  # Python programs also pass a `date`
        return ""
    try:
        span = timedelta(seconds=duration(text))
        return _stored(datetime.now(UTC) + (span if ahead else -span))
    except (ValueError, OverflowError):
        return stored_time(text, end=end)


def _stored(when: datetime) -> str:
    return when.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _read(text: str, order: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > _LONGEST:
            raise
    from dateutil.parser import parse

    numeric = _NUMERIC.match(text)
    if numeric and not order and (int(numeric[1]) != int(numeric[2]) or len(numeric[3]) == 2):
        raise Ambiguous("is ambiguous: it can be read in two ways")
    day_first = bool(numeric) and order == "day-first"
    with warnings.catch_warnings(action="error"):  # an unknown zone is only a warning
        # A part that is left out comes from the default, so two defaults give two answers.
        (when,) = {
            parse(text, default=datetime(2000 + n, n, n), dayfirst=day_first) for n in (1, 3)
        }
    return when
