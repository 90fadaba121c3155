"""One program that a command would start, and reading its arguments."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitsentry.base.paths import native

UNKNOWN = "\ufffc"  # stands for text that is known only when the command runs
SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh"))


class Call(NamedTuple):
    argv: tuple[str, ...]  # empty when there are only assignments or redirects
    cwd: str
    env: Mapping[str, str] = {}  # variables set for this call
    stdin: str | None = None
    redirects: tuple[tuple[str, str], ...] = ()  # "<", ">", ">>" or "2>", and the file
    remote: bool = False  # on another machine or in a container
    wraps: bool = False  # what it runs follows as calls of its own
    guessed: bool = False  # an argument comes from a variable or from another program
    throwaway: bool = False  # in a new container that shares no folder with anything
    exported: Mapping[str, str] = {}  # variables that it inherits from the rest of the command

    @property
    def program(self) -> str:
        name = self.argv[0].replace("\\", "/").rpartition("/")[2].lower() if self.argv else ""
        return name.removesuffix(".exe").removesuffix(".cmd")

    @property
    def args(self) -> tuple[str, ...]:
        return self.argv[1:]

    def path(self, name: str) -> str:
        """`name` as this call would find it. `..` is kept, since links come before it."""
        if name.startswith(UNKNOWN):
            return name
        if self.remote:
            return posixpath.join(self.cwd, name)
        return os.path.join(self.cwd, native(name))

    def tidy_path(self, name: str) -> str:
        """The same without `.` and `..`. Another system's paths keep their slashes on Windows."""
        path = self.path(name)
        return posixpath.normpath(path) if self.remote else os.path.normpath(path)


class Args:
    """Options and operands, read as getopt does.

    `valued` names the options that take a value. With `ordered`, the first operand ends the
    options. With `abbreviated`, a long option may be cut short, as git allows.
    """

    def __init__(
        self,
        words: Sequence[str],
        valued: str = "",
        *,
        ordered: bool = False,
        abbreviated: bool = False,
    ) -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.dashes: int | None = None  # how many operands came before `--`
        self._abbreviated = abbreviated
        takes_value, rest = valued.split(), iter(words)
        for word in rest:
            if word == "--":
                self.dashes = len(self.operands)
                self.operands += rest
            elif not word.startswith("-") or word == "-":
                self.operands += [word, *rest] if ordered else [word]
            elif word in takes_value:
                self.options.append((word, next(rest, "")))
            elif word.startswith("--"):
                self.options.append(word.partition("=")[::2])
            else:
                for index, letter in enumerate(word[1:], 2):
                    if "-" + letter in takes_value:
                        self.options.append(("-" + letter, word[index:] or next(rest, "")))
                        break
                    self.options.append(("-" + letter, ""))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [
            value
            for name, value in self.options
            if name in wanted
            or (self._abbreviated and len(name) > 3 and any(w.startswith(name) for w in wanted))
        ]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def value(self, names: str) -> str:
        return "".join(self.values(names)[-1:])


def git_arguments(call: Call) -> Args:
    """Git's own options; the operands are the subcommand and its arguments."""
    valued = "-C -c --git-dir --work-tree --namespace --config-env"
    return Args(call.args, valued, ordered=True)
