"""`Guard`, and the types that its callbacks and rules are written against."""

from gitsentry.recorder.breaker.rules import Notice, Reading, Rule
from gitsentry.recorder.model import Summary, Turn
from gitsentry.sdk.guard import Guard
from gitsentry.sdk.program.session import Session
from gitsentry.sdk.program.tripped import CircuitBreakerTripped

__all__ = [
    "CircuitBreakerTripped",
    "Guard",
    "Notice",
    "Reading",
    "Rule",
    "Session",
    "Summary",
    "Turn",
]
