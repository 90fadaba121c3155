"""Reducing a tool call to what makes it the same call again."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from zlib import crc32

from gitsentry.base import disk
from gitsentry.base.events import Tool
from gitsentry.git.status import status
from gitsentry.project import Project
from gitsentry.recorder.bodies import flatten
from gitsentry.recorder.breaker.loops import Attempt

LONGEST_COMPARED = 4000
MOST_WORDS = 64
_HASHED_BYTES = 4 << 20

# What an agent adds or drops when it runs a command again: (pattern, example).
COMMAND_NOISE = (
    (r"(?:^|(?<=\s))#[^\n]*", "make  # once more"),
    (r"\s\d?>&\d|\s[\d&]?>\s*/dev/null", "make 2>&1"),
    (r"\|\s*(?:head|tail|cat|less|tee)\b[^|;&\n]*", "make | tail -n 20"),
    (r"(?:^|(?<=[;&\n]))[ \t]*echo\b[^|;&>\n]*", "echo 'try 2'; make"),
    (r"(?<!\S)(?:sudo|time|env|npx|timeout\s+\d+[sm]?|(?:uv|poetry) run)(?=\s)", "timeout 60 make"),
    (r"(?<!\S)python[\d.]*\s+-m(?=\s)", "python3 -m make"),
    (r"(?<!\S)[A-Z_]*(?:DEBUG|VERBOSE|BACKTRACE|COLOR|CI|LOG|UNBUFFERED)\w*=\S*", "DEBUG=1 make"),
    (r"(?<!\S)--(?:tb|color|log-?level|reporter|verbosity)=\S+", "make --color=no"),
    (r"(?<!\S)--?[A-Za-z][\w-]*(?:[= ]\d+[sm]?)?(?!\S)", "make -j 4 --verbose"),
    (r"(?<!\S)\./|/(?!\S)|[\"';&]", "./make"),
)
# Commands that wait, or whose failure means "not yet": (pattern, example).
POLLING = (
    (
        r"(?:^|[;&|({\n]|\bdo\b)[ \t]*(?:sleep|start-sleep|wait|watch)\b",
        "sleep 5 && curl localhost",
    ),
    (r"\bgh\s+(?:pr\s+checks|run\s+(?:view|watch))\b", "gh pr checks 12"),
    (r"\b(?:kubectl|docker|aws)\b[^|;&\n]*\s(?:wait|rollout\s+status)\b", "kubectl wait pod/a"),
    (r"\b(?:pg_isready|wait-for-it|wait-on|systemctl\s+is-active)\b", "pg_isready -q"),
)
# `pytest | tail` exits with the status of `tail`, so there the output has to say that it failed.
_HIDES_STATUS = r"\|\s*(?:head|tail|tee|grep|cat)\b|\|\|\s*(?:true|echo)\b|;\s*echo\b"
_SHOWS_TEXT = r"(?:^|[;&] *)(?:cat|head|tail|grep|rg|sed|awk|git (?:log|show|diff))\b|\blogs\b"
_SAYS_FAILED = (
    r"(?m)\b[1-9]\d{0,5} (?:failed|failing|errors?)\b|^(?:FAIL|npm (?:ERR|error)|make: \*\*\*)"
    r"|^(?:[\w.]*Error|error|fatal)[:\[]|: command not found$"
)
_WAITING_TOOLS = r"(?:^|_)(?:sleep|wait|poll)|^(?:taskoutput|bashoutput|monitor)$"
_ASIDES = {"description", "timeout", "timeout_ms", "reason", "explanation", "attempt", "retry"}


def attempt(tool: Tool, output: str, tree: str) -> Attempt:
    command, prose = tool.command[:LONGEST_COMPARED], list[str]()
    waits = bool(re.search(_WAITING_TOOLS, tool.name.lower()))
    if command:
        waits |= any(re.search(pattern, command.lower()) for pattern, _ in POLLING)
        exact = [bare_command(command), tool.command[LONGEST_COMPARED:]]
    elif tool.edits:
        exact = [edit.path for edit in tool.edits]
        prose = [edit.old or "" for edit in tool.edits]
    else:
        exact = []
        for name, value in _arguments(tool.input):
            (prose if " " in value else exact).append(f"{name}={value}" if value else name)
    words = re.findall(r"\w+", " ".join(prose)[:LONGEST_COMPARED].lower())
    return Attempt(
        _checksum("\0".join([tool.name, *exact])),
        sorted({_checksum(word) for word in words})[:MOST_WORDS],
        tool.failed,
        tool.kind,
        waits,
        _checksum(re.sub(r"0x[0-9a-f]+|tmp\w+|\d+", "", output[-400:])) if tool.failed else 0,
        tree if tool.failed else "",
    )


def unmasked(tool: Tool) -> Tool:
    """The call, marked as failed if its command hid that."""
    command = tool.command[:LONGEST_COMPARED]
    if tool.failed or not command:
        return tool
    hidden = re.search(_HIDES_STATUS, command) and not re.search(_SHOWS_TEXT, command)
    return tool._replace(
        failed=bool(hidden and re.search(_SAYS_FAILED, flatten(tool.output)[-600:]))
    )


def bare_command(command: str) -> str:
    for pattern, _ in COMMAND_NOISE:
        command = re.sub(pattern, " ", command)
    return " ".join(command.split())


def tree_state(project: Project) -> str:
    """Differs whenever HEAD or the content of the working tree does.

    A save point's id would lag behind: none is made before a call that only reads.
    """
    if project.is_global:
        return ""
    now, allowance = status(project.repo), _HASHED_BYTES
    checksum = _checksum(now.commit or "")
    for name in now.changed:
        path = os.path.join(project.repo.root, name)
        stamp = disk.stamp(path)
        if os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path) < allowance:
            content = disk.read_bytes(path)
            allowance -= len(content) + 4096
        elif os.path.isdir(path) and not os.path.islink(path):  # a repository of its own
            inner = Project.open(path, lenient=True)
            content = b"" if inner.repo.root == project.repo.root else tree_state(inner).encode()
        else:
            content = repr(stamp).encode()
        checksum = crc32(os.fsencode(name) + b"\0" + content, checksum)
    return f"{checksum:08x}"


def _arguments(value: Any, name: str = "", depth: int = 8) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping) and depth:
        for key in sorted(value, key=str):
            if name or key not in _ASIDES:
                yield from _arguments(value[key], f"{name}.{key}", depth - 1)
    else:
        yield name, str(value).strip()[:LONGEST_COMPARED]


def _checksum(text: str) -> int:
    return crc32(text.encode("utf-8", "backslashreplace"))
