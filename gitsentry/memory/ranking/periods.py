"""The stretch of time that a query mentions, if any."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from gitsentry.base.english import MONTHS

DAY = 86400
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept"
_WRITTEN = (
    rf"(?:\b(in|during|of) )?(?:\b{_DAY} (?:of )?)?"
    rf"\b({_MONTH})\b\.?(?: {_DAY}\b)?(?:,? ?(\d{{4}}))?"
)
_ALSO_WORDS = ("may", "march", *(name[:3] for name in MONTHS))
_UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}


class Period(NamedTuple):
    start: float
    end: float
    yearly: bool = False  # no year was named; `start` is in the latest one

    def nearness(self, time: float) -> float:
        """1 inside. Things are written down after they happen, so it fades slowly afterwards."""
        if self.yearly:
            time += round((self.start - time) / (365.25 * DAY)) * 365.25 * DAY
        early, late = (self.start - time) / (1.5 * DAY), (time - self.end) / (5 * DAY)
        return float(0.5 ** max(early, late, 0))


def period_in(text: str, now: float) -> Period | None:
    """`text` is in lower case."""
    try:
        return _calendar(text, datetime.fromtimestamp(now, UTC)) or _relative(text, now)
    except (ValueError, OverflowError):  # 31 February
        return None


def _calendar(text: str, now: datetime) -> Period | None:
    if found := re.search(r"\b((?:19|20)\d\d)-(\d\d)(?:-(\d\d))?(?!\d)", text):
        return _span(int(found[1]), int(found[2]), int(found[3] or 0))
    if any(name[:3] in text for name in MONTHS):
        for lead, before, name, after, year in re.findall(_WRITTEN, text):
            if lead or before or after or year or name not in _ALSO_WORDS:
                month = [full[:3] for full in MONTHS].index(name[:3]) + 1
                latest = now.year - (month > now.month)
                span = _span(int(year or latest), month, int(before or after or 0))
                return span._replace(yearly=not year)
    if found := re.search(r"\b(?:in|during|of|summer|winter|spring|fall) ((?:19|20)\d\d)\b", text):
        return _span(int(found[1]), 0, 0)
    return None


def _span(year: int, month: int, day: int) -> Period:
    start = datetime(year, month or 1, day or 1, tzinfo=UTC)
    if day:
        end = start + timedelta(days=1)
    else:
        end = (start + timedelta(days=31 if month else 366)).replace(day=1)
    return Period(start.timestamp(), end.timestamp())


def _relative(text: str, now: float) -> Period | None:
    if "yesterday" in text:
        return Period(now - 2 * DAY, now - DAY / 2)
    if "today" in text:
        return Period(now - DAY, now)
    if found := re.search(r"\b(this|last|past|\d{1,3}) (day|week|month|year)(s? ago)?\b", text):
        length = _UNITS[found[2]] * DAY
        if not found[1].isdigit():
            return Period(now - length * (2 if found[1] == "last" else 1), now)
        if found[3]:
            middle = now - int(found[1]) * length
            return Period(middle - length / 2, middle + length / 2)
    return None
