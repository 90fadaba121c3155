"""The exception that stops a program."""

from typing import Any

from gitsentry.base.errors import Refused
from gitsentry.recorder.breaker.status import Trip
from gitsentry.recorder.model import Summary


class CircuitBreakerTripped(Refused):
    """The session is stopped and saved: `git sentry replay SESSION.id` shows it."""

    def __init__(self, trip: Trip, session: Summary) -> None:
        super().__init__(trip.message)
        self.trip = trip
        self.session = session
        self.rule = trip.rule
        self.reason = trip.reason
        self.savepoint = trip.savepoint

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.trip, self.session)
