"""The circuit breaker: one rule set for hooked agents and for Python programs."""
