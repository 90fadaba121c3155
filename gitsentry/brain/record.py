"""A record, as the features see it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

SEVERITIES = ("low", "medium", "high", "critical")


class Record(NamedTuple):
    """Immutable. The ledger fills in `id` and `time` when empty, and the last five fields."""

    kind: str
    text: str
    id: str = ""
    time: str = ""  # see clock.iso
    session: str = ""
    author: str = ""
    severity: str = ""
    files: tuple[str, ...] = ()  # relative to the repository
    tags: tuple[str, ...] = ()
    commit: str = ""
    key: str = ""  # what it is about (a branch, a counter's name); the catalog indexes it
    data: Mapping[str, Any] = {}  # the kind's own fields: any JSON
    replica: str = ""
    seq: int = 0
    clock: int = 0
    erased: bool = False
    teammate: str = ""  # who wrote it, unless this user did

    @property
    def credit(self) -> str:
        """To be shown wherever its text is."""
        return f"by {self.teammate}" if self.teammate else ""

    @property
    def signed_text(self) -> str:
        return f"({self.credit}) {self.text}" if self.teammate else self.text

    def body(self) -> dict[str, Any]:
        """The part that can be erased. Empty fields are left out."""
        return {name: value for name in _BODY if (value := getattr(self, name))}

    @classmethod
    def from_body(
        cls, body: Mapping[str, Any] | None, id: str, replica: str, seq: int, clock: int
    ) -> "Record":
        if body is None:
            return cls("erased", "", id, replica=replica, seq=seq, clock=clock, erased=True)
        get = body.get
        return cls(
            get("kind", "note"),
            get("text", ""),
            id,
            get("time", ""),
            get("session", ""),
            get("author", ""),
            get("severity", ""),
            tuple(get("files", ())),
            tuple(get("tags", ())),
            get("commit", ""),
            get("key", ""),
            get("data", {}),
            replica,
            seq,
            clock,
        )

    def as_json(self) -> dict[str, Any]:
        """What `log` and `export` print."""
        first = {"id": self.id, "kind": self.kind, "time": self.time, "text": self.text}
        return first | self.body() | ({"teammate": self.teammate} if self.teammate else {})


_BODY = tuple(name for name in Record._fields[:-5] if name != "id")
