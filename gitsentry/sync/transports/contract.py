"""What every transport does."""

import re
from collections.abc import Collection
from typing import NamedTuple, Protocol

from gitsentry.base.errors import SentryError

# Whatever else shares the folder or prefix is never listed, read or deleted.
NAME = re.compile(r"[A-Za-z0-9_-]{1,200}\.(bundle|keys|trust|work)\.age")


class Stat(NamedTuple):
    size: int
    stamp: str  # changes when the content does


class Raced(SentryError):
    """Another writer got there first: the object is gone, or its name is taken."""

    def __init__(self, name: str) -> None:
        super().__init__(f"the remote kept changing during the sync ({name})", "Try again.")


class Unreachable(SentryError):
    pass


class Transport(Protocol):
    def list(self) -> dict[str, Stat]: ...

    def download(self, name: str, path: str) -> None:
        """Raises Raced if there is no such object."""

    def upload(self, name: str, path: str) -> None:
        """Whole or not at all. Raises Raced if the name is taken."""

    def delete(self, names: Collection[str], *, purge: bool) -> None:
        """Missing names are fine. With `purge`, no history may keep the objects."""


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)\S*@", "", text)
