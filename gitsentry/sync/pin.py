"""What this machine remembers of its remote, to notice when it is replaced or rolled back."""

from typing import NamedTuple

from gitsentry.project import Project


class Pin(NamedTuple):
    v: int = 1
    place: str = ""  # digest of the URL; empty before the first contact with it
    brain: str = ""
    owner: str = ""
    member: str = ""  # the public key that this machine used
    roster_name: str = ""
    roster: str = ""  # as it was on the remote, in base64, for `--repair`
    shared: str = ""  # the public half of the shared key, under which `seen` holds
    seen: dict[str, int] = {}  # noqa: RUF012
    synced: str = ""

    @classmethod
    def of(cls, project: Project, place: str | None = None) -> "Pin":
        stored = project.state("sync").read()
        pin = cls(**{name: stored[name] for name in cls._fields if name in stored})
        return pin if place in (None, pin.place) else cls(brain=pin.brain, owner=pin.owner)

    def save(self, project: Project) -> None:
        project.state("sync").write(self._asdict(), durable=True)
