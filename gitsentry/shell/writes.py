"""The files that a shell command writes."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitsentry.shell.call import UNKNOWN, Args, Call
from gitsentry.shell.output import output
from gitsentry.shell.walk import trace

_STREAMS = r"/dev/(null|std\w+|tty\w*|(tcp|udp)/[^/]+/\w+)|/(dev|proc/self)/fd/\d+"
# Program -> the options that name a file for it to write.
_OUTPUT_OPTIONS = {"curl": "-o --output", "wget": "-O --output-document", "sort": "-o --output"}


class Write(NamedTuple):
    path: str  # absolute
    text: str = ""  # as much of what is written as is known
    whole: bool = True  # the old content goes; False for appending and editing
    empties: bool = False  # nothing takes its place


def writes(command: str, cwd: str, dialect: str = "posix") -> list[Write]:
    """Files written by a redirect, a here-document, `tee`, `sed -i`, `cp` and the like."""
    return [
        write._replace(path=_tidy(write.path), text=write.text.replace(UNKNOWN, ""))
        for call in trace(command, cwd, dialect).calls
        if not call.remote
        for write in writes_of(call)
        if not write.path.startswith(UNKNOWN)
    ]


def _tidy(path: str) -> str:
    resolve = os.path.realpath if ".." in path else os.path.normpath
    return resolve(path.replace(UNKNOWN, "*"))


def writes_of(call: Call) -> Iterator[Write]:
    for write in (*_redirected(call), *_by_program(call)):
        if write.path and not re.fullmatch(_STREAMS, write.path):
            yield write._replace(path=call.path(write.path))


def _redirected(call: Call) -> Iterator[Write]:
    for operator, target in call.redirects:
        if operator == "2>":
            yield Write(target)
        elif operator != "<":
            text = output(call)
            empties = operator == ">" and not text.strip()
            yield Write(
                target, call.stdin or "" if text == UNKNOWN else text, operator == ">", empties
            )


def _by_program(call: Call) -> Iterator[Write]:
    program, args, stdin = call.program, call.args, call.stdin or ""
    if program in ("tee", "sponge"):
        given = Args(args)
        whole = not given.has("-a --append")
        empties = whole and (("<", "/dev/null") in call.redirects or call.stdin in ("", "\n"))
        yield from (Write(name, stdin, whole, empties) for name in given.operands)
    elif program in ("sed", "gsed", "perl", "ruby"):
        yield from _edited(call)
    elif program in ("cp", "mv", "install", "ln"):
        yield from _copied(call)
    elif program == "dd":
        empties = "if=/dev/null" in args
        yield from (Write(arg[3:], stdin, True, empties) for arg in args if arg.startswith("of="))
    elif program == "touch":
        yield from (Write(name, whole=False) for name in Args(args, "-d -t -r").operands)
    elif program == "truncate":
        given = Args(args, "-s --size -r --reference")
        shrinks = given.value("-s --size")[:1] in ("0", "-", "<")
        yield from (Write(name, "", True, shrinks) for name in given.operands)
    elif names := _OUTPUT_OPTIONS.get(program):
        yield from (Write(name) for name in Args(args, names).values(names) if name != "-")


def _edited(call: Call) -> Iterator[Write]:
    # BSD sed takes the backup suffix as an argument of its own, most often an empty one.
    words = ["-i" if arg.startswith("-i.") else arg for arg in call.args if arg]
    given = Args(words, "-e -f -M -I" if call.program == "perl" else "-e --expression -f --file")
    if given.has("-i -I --in-place" if call.program.endswith("sed") else "-i"):
        scripts, files = given.values("-e --expression -f --file"), given.operands
        if not scripts:
            scripts, files = files[:1], files[1:]
        empties = scripts in (["d"], ["1,$d"])
        yield from (Write(name, "\n".join(scripts), empties, empties) for name in files)


def copy_operands(call: Call) -> tuple[list[str], str]:
    """The sources and the destination of `cp`, `mv` and their kin."""
    given = Args(call.args, "-t --target-directory -S --suffix -m -o -g")
    if folder := given.value("-t --target-directory"):
        return given.operands, folder + "/"
    return given.operands[:-1], "".join(given.operands[-1:])


def _copied(call: Call) -> Iterator[Write]:
    sources, target = copy_operands(call)
    given = Args(call.args)
    keeps = given.has("-n --no-clobber") or (call.program == "ln" and not given.has("-f --force"))
    into = target.endswith("/") or len(sources) > 1 or os.path.isdir(call.path(target))
    for source in sources:
        path = os.path.join(target, os.path.basename(source.rstrip("/"))) if into else target
        yield Write(path, "", not keeps, source in ("/dev/null", "/dev/zero"))
