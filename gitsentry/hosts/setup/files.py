"""Changing a host's file so that `uninstall` can give it back byte for byte."""

import os
import re
import stat
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from gitsentry.base import disk
from gitsentry.hosts.setup.parts import Part, alike, digest

SIZE_LIMIT = 16 << 20
_EMPTY = re.compile(r'(\{("\$schema":"[^"]*",?)?\})?')  # OpenCode adds the schema itself
Memo = dict[str, Any]


def read(path: str) -> str:
    """The text with its BOM and line ends. Raises ValueError for what is no settings file."""
    if os.path.exists(path) and (not os.path.isfile(path) or os.path.getsize(path) > SIZE_LIMIT):
        raise ValueError("it is not a file of at most 16 MB")
    try:
        return disk.read_bytes(path).decode()
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None


def added(text: str, parts: list[Part]) -> str:
    for part in parts:
        text = part.add(text)
    return text


def removed(text: str, parts: list[Part]) -> str:
    for part in reversed(parts):
        text = part.remove(text)
    return text


def install(root: str, name: str, parts: list[Part], memo: Memo | None) -> Memo | None:
    """Returns what `uninstall` needs; None if the file holds the parts through no act of ours."""
    path = os.path.join(root, name)
    before = read(path)
    after = added(before, parts)
    if after == before:
        return memo
    original = _original(before, parts, memo) if memo else before
    bare = removed(after, parts)
    created = not os.path.lexists(path) or bool(memo and memo["created"])
    folders, folder = list(memo["folders"]) if memo else [], os.path.dirname(name)
    while folder and not os.path.exists(os.path.join(root, folder)):
        folders.append(folder)
        folder = os.path.dirname(folder)
    _write(path, after)
    # Taking our parts out can leave other spacing. Only that difference is stored, since the
    # file itself may hold tokens.
    patch = _difference(bare, original)
    return {"created": created, "folders": folders, "bare": digest(bare), "patch": patch}


def uninstall(root: str, name: str, parts: list[Part], memo: Memo | None) -> bool:
    """Returns whether the file changed."""
    path = os.path.join(root, name)
    before = read(path)
    if (after := removed(before, parts)) == before:
        return False
    after = _original(before, parts, memo) if memo else after
    if (not memo or memo["created"]) and _EMPTY.fullmatch("".join(after.split())):
        os.unlink(path)
    else:
        _write(path, after)
    return True


def remove_empty_folders(root: str, memos: list[Memo]) -> None:
    for folder in sorted({f for memo in memos for f in memo["folders"]}, key=len, reverse=True):
        with suppress(OSError):
            os.rmdir(os.path.join(root, folder))


def _original(text: str, parts: list[Part], memo: Memo) -> str:
    text = removed(text, parts)
    if digest(text) == memo["bare"]:
        for start, end, piece in reversed(memo["patch"]):
            text = text[:start] + piece + text[end:]
    return text


def _difference(old: str, new: str) -> list[tuple[int, int, str]]:
    lead = alike(old, new)
    tail = alike(old[lead:][::-1], new[lead:][::-1])
    a, b = (re.findall(r'"[^"\n]*"|\s+|.', text[lead : len(text) - tail]) for text in (old, new))
    return [
        (lead + len("".join(a[:i])), lead + len("".join(a[:j])), "".join(b[k:m]))
        for tag, i, j, k, m in SequenceMatcher(None, a, b).get_opcodes()
        if tag != "equal"
    ]


def _write(path: str, text: str) -> None:
    path = os.path.realpath(path)  # a link into the user's dotfiles stays a link
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = stat.S_IMODE(os.stat(path).st_mode) if os.path.exists(path) else None
    disk.write_atomic(path, text.encode(), mode=0o666 if mode is None else mode)
    if mode is not None:
        os.chmod(path, mode)
