"""Whose each chain is, as far as sync has told this machine."""

import os
from typing import NamedTuple

from gitsentry.base.state import State


class Writer(NamedTuple):
    key: str  # their age public key; empty if nobody has claimed the chain
    name: str
    mine: bool


def writers_state(home: str) -> State:
    return State(os.path.join(home, "writers.json"))


def known_writers(home: str) -> dict[str, Writer]:
    """By replica. A chain that is not here was written by this user."""
    return {replica: Writer(*row) for replica, row in writers_state(home).read().items()}


def teammates(home: str) -> dict[str, str]:
    """Replica -> name."""
    return {replica: w.name for replica, w in known_writers(home).items() if not w.mine}
