"""Cutting a Markdown file into pieces that each stand alone."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_FRONT = 20_000
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_ITEM = re.compile(r"( *)(?:[-*+\u2022]|\d{1,4}[.)])\s+")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_RULER = re.compile(r"\s*(?:[-*_=] *){3,}$")


class Piece(NamedTuple):
    line: int
    headings: tuple[str, ...]
    text: str


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The header's fields as text or lists, and the rest with its line numbers unchanged."""
    found = re.match(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", text[:MAX_FRONT], re.DOTALL | re.MULTILINE)
    if not found or not re.match(r"(?:\s*#.*\n)*\s*[\"']?[\w-]+[\"']?\s*:", found[1]):
        return {}, text
    import yaml

    try:
        deep = found[1].count("[") + found[1].count("{") > 200
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        fields = None if deep else yaml.load(found[1], loader)
    except yaml.YAMLError:
        fields = None
    if not isinstance(fields, dict):  # hosts accept `description: Use when: x` and `globs: *.py`
        lines = re.sub(r"\n[ \t]+", " ", found[1])
        pairs = re.findall(r"^([\w-]+)[ \t]*:(.*)$", lines, re.MULTILINE)
        fields = {name: value.strip(" \t\"'>|") for name, value in pairs}
    body = "\n" * found[0].count("\n") + text[found.end() :]
    return {str(name).lower(): value for name, value in fields.items()}, body


def header_list(value: object) -> list[str]:
    """A header field that is a list, or text separated by commas."""
    if isinstance(value, str):
        value = re.findall(r"(?:\{[^{}]*\}|[^,])+", value.strip("[]"))
    items = value if isinstance(value, list) else []
    return [name for item in items if isinstance(item, str) and (name := item.strip(" \"'"))]


def pieces(body: str) -> Iterator[Piece]:
    """One for each paragraph and top-level list item, with the code and sub-items under it."""
    headings: dict[int, str] = {}
    lines: list[str] = []
    start, fence, gap, indent = 0, "", False, None
    text = re.sub(r"(?s)<!--.{0,2000}?-->", lambda found: "\n" * found[0].count("\n"), body)

    def finished() -> Iterator[Piece]:
        if joined := "\n".join(lines).strip():
            yield Piece(start, tuple(headings[level] for level in sorted(headings)), joined)
        lines.clear()

    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.rstrip().expandtabs(4)
        opens = _FENCE.match(line)
        if fence:
            fence = "" if opens and opens[1].startswith(fence) else fence
        elif not line:
            gap = True
            continue
        elif title := _title(line, lines if not gap and indent is None else []):
            yield from finished()
            headings = {n: name for n, name in headings.items() if n < title[0]} | dict([title])
            indent = None
            continue
        elif _RULER.match(line):
            yield from finished()
            continue
        elif opens:
            fence = opens[1]
        elif (item := _ITEM.match(line)) and (indent is None or len(item[1]) <= indent + 1):
            if indent is not None or not lines or not lines[-1].endswith(":"):
                yield from finished()
                indent, line = len(item[1]), line[item.end() :]
        elif gap and not line.startswith("  "):
            yield from finished()
            indent = None
        start, gap = start if lines else number, False
        lines.append(line)
    yield from finished()


def _title(line: str, above: list[str]) -> tuple[int, str] | None:
    """An underline makes a heading of the one line above it, and takes that line."""
    if found := _HEADING.match(line):
        return len(found[1]), found[2].strip("# ")
    if len(above) == 1 and re.fullmatch(r"={3,}|-{3,}", line):
        return 1 if line[0] == "=" else 2, above.pop().strip()
    return None
