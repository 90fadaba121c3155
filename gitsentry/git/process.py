"""Running git with a known environment."""

import os
import subprocess
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO

from gitsentry.base.errors import SentryError
from gitsentry.base.paths import WINDOWS

# What git exports to its hooks, and what would change the meaning of our arguments or output.
_INHERITED = frozenset(
    "GIT_" + name
    for name in (
        *("DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "COMMON_DIR", "INDEX_FILE", "PREFIX"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "QUARANTINE_PATH", "NAMESPACE"),
        *("GRAFT_FILE", "SHALLOW_FILE", "REPLACE_REF_BASE", "EXTERNAL_DIFF", "DIFF_OPTS"),
        *("LITERAL_PATHSPECS", "GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS"),
        *("ATTR_SOURCE", "CONFIG", "DEFAULT_HASH", "DEFAULT_REF_FORMAT"),
    )
)
_FIXED = {
    "GIT_OPTIONAL_LOCKS": "0",  # a read must never rewrite the user's index
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",  # a partial clone must not go to the network from a hook
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LANGUAGE": "C",
}
# Without it, Git for Windows passes over paths of more than 260 characters.
_GIT = ("git", "-c", "core.longpaths=true") if WINDOWS else ("git",)


class GitError(SentryError):
    def __init__(self, args: "tuple[str, ...] | list[str]", code: int, stderr: bytes) -> None:
        self.code = code
        self.stderr = stderr.decode(errors="replace").strip()
        lines = self.stderr.splitlines() or [f"exit status {code}"]
        cause = next((line for line in lines if line.startswith(("fatal", "error"))), lines[0])
        command = next((arg for arg in args if not arg.startswith("-") and "=" not in arg), "")
        if "No space left" in self.stderr or "Out of diskspace" in self.stderr:
            super().__init__("the disk is full", "Free some space and try again.")
        else:
            super().__init__(f"git {command} failed: {cause.removeprefix('fatal: ')}")


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def nul_split(output: bytes) -> list[str]:
    """The fields of `-z` output. Names that are not UTF-8 survive a round trip."""
    return os.fsdecode(output).split("\0")[:-1]


def nul_join(fields: "list[str] | tuple[str, ...]") -> bytes:
    return os.fsencode("".join(field + "\0" for field in fields))


class Running:
    """A git process that was started, so that others can run beside it."""

    def __init__(self, args: tuple[str, ...], process: "subprocess.Popen[bytes]") -> None:
        self.args = args
        self.process = process
        self.stderr = b""

    def finish(self, input: bytes | None = None, ok: Container[int] = (0,)) -> bytes:
        output, self.stderr = self.process.communicate(input)
        if self.process.returncode not in ok:
            raise GitError(self.args, self.process.returncode, self.stderr)
        return output


class Git:
    """Git, bound to a folder and an environment."""

    def __init__(self, cwd: str | None = None, env: Mapping[str, str] | None = None) -> None:
        self.cwd = cwd
        self.env = dict(env or {})

    def using(self, **env: str) -> "Git":
        return Git(self.cwd, self.env | env)

    def environment(self) -> dict[str, str]:
        return clean_environment() | _FIXED | self.env

    def start(self, *args: str) -> Running:
        return Running(args, self._spawn(args, subprocess.PIPE, subprocess.PIPE))

    def run(self, *args: str, input: bytes | None = None, ok: Container[int] = (0,)) -> bytes:
        return self.start(*args).finish(input, ok)

    def text(self, *args: str, input: bytes | None = None, ok: Container[int] = (0,)) -> str:
        return os.fsdecode(self.run(*args, input=input, ok=ok)).removesuffix("\n")

    @contextmanager
    def reading(self, *args: str, input: bytes = b"") -> Iterator[IO[bytes]]:
        """Git's output as a stream, for what may not fit in memory. Read it to its end."""
        from tempfile import TemporaryFile

        with TemporaryFile() as given, TemporaryFile() as errors:
            given.write(input)
            given.seek(0)
            process = self._spawn(args, given, errors)
            with process:
                assert process.stdout
                try:
                    yield process.stdout
                except BaseException:
                    process.kill()
                    raise
            if process.returncode:
                errors.seek(0)
                raise GitError(args, process.returncode, errors.read())

    def objects(self, names: Iterable[str]) -> Iterator[bytes]:
        """The content of each named object, in order."""
        listing = os.fsencode("".join(f"{name}\n" for name in names))
        with self.reading("cat-file", "--batch", "--buffer", input=listing) as stream:
            while header := stream.readline().split():
                if not header[-1].isdigit():
                    raise SentryError(f"git cannot read the object {os.fsdecode(header[0])}")
                yield stream.read(int(header[-1]))
                stream.read(1)

    def config(self, pattern: str) -> list[tuple[str, str]]:
        return [(key, value) for _, key, value in self.scoped_config(pattern)]

    def scoped_config(self, pattern: str) -> list[tuple[str, str, str]]:
        """Scope, key and value of matching entries, weakest first. No value means true."""
        listing = self.run("config", "-z", "--show-scope", "--get-regexp", pattern, ok=(0, 1))
        fields = nul_split(listing)
        entries = zip(fields[::2], (entry.partition("\n") for entry in fields[1::2]), strict=True)
        return [(scope, key, value if sep else "true") for scope, (key, sep, value) in entries]

    def _spawn(
        self, args: tuple[str, ...], stdin: int | IO[bytes], stderr: int | IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                (*_GIT, *args),
                cwd=self.cwd,
                env=self.environment(),
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except FileNotFoundError as error:
            if error.filename == self.cwd:
                raise
            raise SentryError("git is not on the PATH", "Install git 2.39 or newer.") from None
