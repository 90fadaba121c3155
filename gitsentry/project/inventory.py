"""Everything that is stored in the data folder. A test fails for a file that is not listed."""

from typing import Literal, NamedTuple


class Stored(NamedTuple):
    cache: bool = False  # it is rebuilt if deleted
    # Only records leave this machine, each to the audience that `brain/kinds.py` gives its kind.
    audience: Literal["this machine", "by kind of record"] = "this machine"
    quoting: tuple[str, ...] = ()  # its JSON documents that may hold someone's words


_CACHE, _KEPT = Stored(cache=True), Stored()

# By name; SQLite's -wal and -shm files count with their database.
INVENTORY = {
    "store.git": Stored(audience="by kind of record"),  # its save points stay here
    "store.git.new": _CACHE,  # while the store is being made
    "journal.jsonl": Stored(audience="by kind of record"),
    "history": _KEPT,
    "replica": _KEPT,
    "head.json": _KEPT,
    "tip": _KEPT,
    "writers.json": _KEPT,
    "damaged": _KEPT,
    "*-due": _KEPT,  # work that a killed process leaves for the next
    "recorder-1.db": _KEPT,
    "changes-1.db": _KEPT,
    "trips": Stored(quoting=("*.json",)),
    "state": Stored(
        quoting=("approvals.json", "counters.json", "faults.json", "sessions/*/*.json")
    ),
    "worktrees": Stored(cache=True, quoting=("*/undo.json",)),
    "skills": _KEPT,
    "named-secrets.json": _KEPT,  # where each value is, never the value
    "mcp-token": _KEPT,
    "hooks*": _KEPT,
    "config-hook": _KEPT,
    "catalog.db": _CACHE,
    "code.db": _CACHE,
    "links.db": _CACHE,
    "matches.db": _CACHE,
    "index.db": _CACHE,
    "audit-index.db": _CACHE,
    "routing": _CACHE,
    "watch": _CACHE,
    "sync": _CACHE,
    "sync-backup": _CACHE,
    "resident*": _CACHE,
    "*.lock": _CACHE,
    "*.tmp": _CACHE,
    "tmp*": _CACHE,
}
QUOTING = [f"{name}/{inside}" for name, stored in INVENTORY.items() for inside in stored.quoting]
