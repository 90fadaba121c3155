"""Opening our own store with libgit2."""

import threading

import pygit2
from pygit2.enums import Option, RepositoryOpenFlag

_opening = threading.Lock()


def open_bare(path: str) -> pygit2.Repository:
    """Whoever owns it: git has already accepted the project around it, by `safe.directory` too.

    libgit2 would want the store itself listed there. Its switch holds for the whole process.
    """
    with _opening:
        checked = pygit2.option(Option.GET_OWNER_VALIDATION)
        pygit2.option(Option.SET_OWNER_VALIDATION, False)
        try:
            return pygit2.Repository(path, RepositoryOpenFlag.NO_SEARCH)
        finally:
            pygit2.option(Option.SET_OWNER_VALIDATION, checked)
