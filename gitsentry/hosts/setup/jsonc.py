"""Changing JSON that may hold comments and trailing commas, leaving all other bytes alone."""

import json
import re
from typing import Any, NamedTuple

MAX_DEPTH = 100
_GAP = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))*")
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    key: str | int
    start: int  # of its key, in an object
    node: "Node"
    comma: int | None


class Node(NamedTuple):
    value: Any
    start: int
    end: int
    members: tuple[Member, ...] = ()


def loads(text: str) -> Any:
    """Raises ValueError, naming the line. A file with no value is an empty object."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return {} if _skip(text, 0) == len(text) else _document(text).value


def update(text: str, value: Any) -> str:
    """`text`, changed as little as it takes to hold `value`."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if _skip(text, 0) == len(text):
        text += newline * ("/" in text.rpartition("\n")[2]) + "{}" + newline
    indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    style = _Style(indent[1] if indent else "  ", newline)
    while (changed := _step(text, _document(text), value, style)) is not None:
        text = changed
    return text


class _Style(NamedTuple):
    indent: str
    newline: str

    def render(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self.indent).replace("\n", self.newline + margin)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _document(text: str) -> Node:
    node = _parse(text, _skip(text, 0), 0)
    if (end := _skip(text, node.end)) != len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return node


def _parse(text: str, start: int, depth: int) -> Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if not closer:
        value, end = _DECODER.raw_decode(text, start)
        return Node(value, start, end)
    if depth == MAX_DEPTH:
        raise json.JSONDecodeError(f"Nested more than {MAX_DEPTH} deep", text, start)
    members: list[Member] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if members and members[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        first, key = at, len(members)
        if closer == "}":
            if not text.startswith('"', at):
                raise json.JSONDecodeError("Expecting a name in double quotes", text, at)
            key, at = _DECODER.raw_decode(text, at)
            if not text.startswith(":", at := _skip(text, at)):
                raise json.JSONDecodeError("Expecting ':'", text, at)
            at = _skip(text, at + 1)
        node = _parse(text, at, depth + 1)
        at = _skip(text, node.end)
        comma = at if text.startswith(",", at) else None
        members.append(Member(key, first, node, comma))
        at = at if comma is None else _skip(text, at + 1)
    values = {member.key: member.node.value for member in members}
    return Node(values if closer == "}" else list(values.values()), start, at + 1, tuple(members))


def _step(text: str, node: Node, wanted: Any, style: _Style) -> str | None:
    """Make one edit towards `wanted`; None when there is none left."""
    if node.value is wanted or node.value == wanted:  # NaN equals nothing
        return None
    if isinstance(node.value, dict) and isinstance(wanted, dict):
        for member in {member.key: member for member in node.members}.values():
            if member.key not in wanted:
                return _remove(text, node, member)
            if (changed := _step(text, member.node, wanted[member.key], style)) is not None:
                return changed
        key = next(key for key in wanted if key not in node.value)
        return _append(text, node, json.dumps(key) + ": ", wanted[key], style)
    if isinstance(node.value, list) and isinstance(wanted, list):
        for index, member in enumerate(node.members):
            if wanted[index : index + 1] != [member.node.value]:
                if len(node.value) > len(wanted) and (
                    index == len(wanted) or wanted[index] in node.value[index:]
                ):
                    return _remove(text, node, member)
                return _step(text, member.node, wanted[index], style)
        return _append(text, node, "", wanted[len(node.value)], style)
    return text[: node.start] + style.render(wanted, _margin(text, node.start)) + text[node.end :]


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _append(text: str, node: Node, label: str, value: Any, style: _Style) -> str:
    outer = _margin(text, node.start)
    last = node.members[-1] if node.members else None
    on_own_line = last and "\n" in text[node.start : last.start]
    margin = _margin(text, last.start) if last and on_own_line else outer + style.indent
    new = style.newline + margin + label + style.render(value, margin)
    if not last:
        at, comma = node.start + 1, ""
        new += "" if "\n" in text[node.start : node.end] else style.newline + outer
    elif last.comma is None:
        at, comma = last.node.end, ","
    else:
        at, comma, new = last.comma + 1, "", new + ","
    remark = _REST_OF_LINE.match(text, at)  # stays with the member that it describes
    after = remark.end() if remark else at
    return text[:at] + comma + text[at:after] + new + text[after:]


def _remove(text: str, node: Node, member: Member) -> str:
    start = member.start
    head = text[:start].rstrip(" \t")
    rest = text[member.node.end :]
    if member.comma is not None:
        rest = text[member.node.end : member.comma] + text[member.comma + 1 :]
    # Joining lines would pull what follows into a comment that ends the line above.
    if head.endswith("\n") and (rest.startswith(("\r", "\n")) or not _ends_in_remark(head)):
        head = head[:-1].removesuffix("\r")
    if member.comma is None and len(node.members) > 1:
        comma = node.members[-2].comma or 0
        head = head[:comma] + head[comma + 1 :]
    return head + rest


def _ends_in_remark(text: str) -> bool:
    return "//" in text[:-1].rpartition("\n")[2]
