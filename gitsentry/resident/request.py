"""What `hooks/resident.sh` writes and reads."""

import codecs
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

DECLINED = b"x\n"  # the caller does the work itself

# `export -p` as dash, bash and BusyBox write it. A name with no value is not in the environment.
_PIECE = rb"""'[^']*'|"(?:[^"\\]|\\.)*"|\$'(?:[^'\\]|\\.)*'|\\.|[^\s'"\\$()]+"""
_EXPORT = re.compile(rb"(?:export|declare -[a-z]+) ([^\s=]+)(?:(=)((?:%s)*+))?\n" % _PIECE, re.S)


class Request(NamedTuple):
    python: str
    cwd: str
    words: list[str]
    umask: int
    environment: Mapping[str, str]
    stdin: bytes


def parse(data: bytes) -> Request:
    """Raises ValueError for one that is cut short, or that an unknown shell wrote."""
    python, cwd, count, *rest = data.split(b"\0")
    *words, shell, stdin, end = rest
    if end or len(words) != int(count):
        raise ValueError("the request is not whole")
    umask, _, exports = shell.partition(b"\n")
    return Request(
        os.fsdecode(python),
        os.fsdecode(cwd),
        list(map(os.fsdecode, words)),
        int(umask, 8),
        _environment(exports),
        stdin,
    )


def reply(status: int, stdout: bytes, stderr: bytes) -> bytes:
    lines = [b"o%s\n" % line for line in stdout.splitlines()]
    lines += [b"e%s\n" % line for line in stderr.splitlines()]
    return b"".join(lines) + b"x%d\n" % status


@lru_cache(maxsize=4)
def _environment(exports: bytes) -> Mapping[str, str]:
    found, place = {}, 0
    while place < len(exports):
        if not (export := _EXPORT.match(exports, place)):
            raise ValueError("the shell lists its variables in an unknown way")
        if export[2]:
            value = b"".join(map(_unquoted, re.findall(_PIECE, export[3], re.S)))
            found[os.fsdecode(export[1])] = os.fsdecode(value)
        place = export.end()
    return found


def _unquoted(piece: bytes) -> bytes:
    match piece[:1]:
        case b"'":
            return piece[1:-1]
        case b'"':
            return re.sub(rb'\\([$`"\\])', rb"\1", piece[1:-1])
        case b"$":
            text = re.sub(rb"\\.", lambda s: b"\x1b" if s[0] == rb"\E" else s[0], piece[2:-1])
            return codecs.decode(text, "unicode_escape").encode("latin-1")
        case b"\\":
            return piece[1:]
        case _:
            return piece
