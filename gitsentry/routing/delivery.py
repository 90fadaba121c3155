"""What each context of an agent was already told."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from zlib import crc32

from gitsentry.base.state import State, file_name
from gitsentry.project import Project

MAX_KEPT = 2000


class Context:
    """An agent's window: the main agent's since its last compaction, or a subagent's."""

    def __init__(self, project: Project, session: str, agent: str = "") -> None:
        name = f"told-{file_name(agent)}" if agent else "told"
        self._state: State = project.session_state(session, name)

    def read(self) -> dict[str, Any]:
        return self._state.read()

    def told(self) -> set[str]:
        return set(self.read().get("told", ()))

    @contextmanager
    def telling(self) -> Iterator[list[str]]:
        """The keys told so far, to add to. Parallel hooks wait, so that only one tells a thing."""
        with self._state.edit() as state:
            told = list(state.get("told", ()))
            yield told
            if told:
                state["told"] = list(dict.fromkeys(told))[-MAX_KEPT:]

    def note(self, name: str, value: object) -> None:
        with self._state.edit() as state:
            state[name] = value

    def restart(self, *, resumed: bool = False) -> None:
        """A new context knows only what was said as it started; a resumed one forgets nothing."""
        with self._state.edit() as state:
            opening = state.pop("opening", [])
            if not resumed:
                state.clear()
                state |= {"told": opening} if opening else {}


def mark_delivered(project: Project, session: str, ids: Iterable[str]) -> None:
    """Note that these records were handed over at the start of a session."""
    if given := list(ids):
        context = Context(project, session)
        with context.telling() as told:
            told += given
        context.note("opening", given)


def path_mark(path: str) -> int:
    """Not the path itself, which may belong to a record that is erased later."""
    return crc32(ascii(path).encode())
