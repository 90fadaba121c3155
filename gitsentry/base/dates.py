"""Times as people and other programs write them."""

import re
import warnings
from datetime import UTC, datetime, timedelta

from gitsentry.base.units import duration

from gitsentry.base.errors import SentryError

_REMEDY = "Write it as 2026-03-31 or 2026-03-31T14:00:00Z."
_CLOCK_TIME = re.compile(r"\d:\d\d|\dT\d|\d\s*[ap]m\b", re.IGNORECASE)


def stored_time(value: object) -> str:
    """A date, a time or a Unix time in the form of `clock.iso`. With no zone it is UTC."""
    try:
        return _stored(_moment(value))
    except (ValueError, OverflowError, OSError, Warning):
        raise SentryError(f"{str(value)[:60]!r} is not a date", _REMEDY) from None


def boundary(text: str, *, end: bool = False, ahead: bool = False) -> str:
    """One side of a period: a time, or a duration before now (after it, if `ahead`).

    As an `end`, a date with no time of day includes that day.
    """
    try:
        span = timedelta(seconds=duration(text))
        return _stored(datetime.now(UTC) + (span if ahead else -span))
    except (ValueError, OverflowError):
        moment = stored_time(text)
    if end and moment.endswith("T00:00:00.000Z") and not _CLOCK_TIME.search(text):
        return moment[:10] + "T23:59:59.999Z"
    return moment


def _stored(moment: datetime) -> str:
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def _moment(value: object) -> datetime:
    text = str(value).strip()
    if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    from dateutil.parser import parse

    if len(text) > 100:
        raise ValueError
    # Two readings that differ in what they assume agree only if nothing had to be assumed.
    day_first = not re.match(r"\d{4}", text)
    with warnings.catch_warnings(action="error"):  # an unknown zone is only a warning
        one = parse(text, default=datetime(2000, 1, 1))
        other = parse(text, default=datetime(2004, 3, 3), dayfirst=day_first)
    if one != other:
        raise SentryError(f"the date {text!r} is incomplete or can be read in two ways", _REMEDY)
    return one
