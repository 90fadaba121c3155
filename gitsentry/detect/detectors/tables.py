"""Values whose name stands apart from them: in a CSV header, a column list or a table cell."""

from collections.abc import Iterable, Iterator

from gitsentry.detect import names
from gitsentry.detect.pairs import classify
from gitsentry.detect.source import Hit, Source, regex

_TITLE = r"[^=:{}<>]{0,60}"
_LONGEST_ROW = 2000
_LONGEST_TABLE_ROW = 8000
_HTML_ROW = r"(?is)<tr\b(?:(?!<tr\b).)*+"
_HTML_CELL = r"(?i)<t[hd]\b[^<>]*>(?:\s|<(?!/?t[hdr]\b)[^<>]*>)*+([^<]*)"
_INSERT = r"(?i)insert +into [^(;\n]{1,100}\((?P<columns>[^()]{1,600})\)\s*values\s*\("
_SQL_CELL = r"\s*(?:N?'(?P<value>[^'\n]{0,400})'|[\w.-]{1,60}(?:\([^()]{0,200}\))?)\s*(?P<end>[,)])"
_UNPACKING = r"""(\w+) *, *(?P<name>\w+) *:?= *["'][^"'\n]{1,100}["'] *, *["'](?P<value>[^"'\n]+)"""


def delimited(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """CSV files, Markdown tables, and the tables that database clients print."""
    text, done = source.text, 0
    for end in ends:
        if end <= done:
            continue
        start, done = source.line_start(end - 1), source.line_end(end - 1, _LONGEST_ROW)
        separator = "|" if text[start] == "|" else max(",;\t|", key=text[start:done].count)
        if separator != "|" and not _may_be_csv(source):
            continue
        header = _row(text, start, separator)[0]
        if text[start] == "|" and len(header) == 4:  # | name | value |
            yield from _judge(source, header[1][1], *header[2])
        telling = [n for n, (_, name) in enumerate(header) if _is_name(name)]
        if separator == "|":
            is_header = bool(ruled := regex(r"\n[|+]?[ :]*--.*").match(text, done))
            done = ruled.end() if ruled and telling else done
        else:
            is_header = len(header) > 1 and all(regex(_TITLE).fullmatch(c) for _, c in header)
        while telling and is_header and done < len(text):
            row, stop = _row(text, done + 1, separator)
            if len(row) == len(header):
                for n in telling:
                    yield from _judge(source, header[n][1], *row[n])
            elif separator == "|" or not source.path:
                break
            done = stop


def _may_be_csv(source: Source) -> bool:
    """What a command prints has no name to tell by."""
    return not source.path or source.path.lower().endswith((".csv", ".tsv"))


def html(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """A column under a telling heading, or a row of a name and its value."""
    text, done = source.text, 0
    for end in ends:
        if end <= done:
            continue
        floor = max(done, end - _LONGEST_TABLE_ROW)
        start = floor + text[floor:end].lower().rfind("<tr")
        closing = regex(r"(?i)</table|\Z").search(text, end)
        done = closing.end() if closing else end
        header: list[str] = []
        for row in regex(_HTML_ROW).finditer(text, max(floor, start), done):
            found = regex(_HTML_CELL).finditer(text, *row.span())
            cells = [(cell.start(1), cell[1].rstrip()) for cell in found]
            if len(cells) == 2:
                yield from _judge(source, cells[0][1], *cells[1])
            if not header:
                header = [name for _, name in cells]
            elif len(cells) == len(header):
                for name, cell in zip(header, cells, strict=True):
                    yield from _judge(source, name, *cell)


def inserted(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    for end in ends:
        found = regex(_INSERT).match(source.text, end - len("insert into"))
        at = found.end() if found else 0
        for name in found["columns"].split(",") if found else ():
            if not (cell := regex(_SQL_CELL).match(source.text, at)):
                break
            at = cell.end()
            # A password column mostly holds digests.
            if cell["value"] and not regex(r"[0-9a-fA-F]{32,}").fullmatch(cell["value"]):
                yield from _judge(source, name.strip(), cell.start("value"), cell["value"])


def unpacked(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """`user, password = "…", "…"`."""
    for end in ends:
        if found := regex(rf"\b{_UNPACKING}").search(source.text, max(0, end - 100), end + 300):
            yield from _judge(source, found["name"], found.start("value"), found["value"])


def _row(text: str, start: int, separator: str) -> tuple[list[tuple[int, str]], int]:
    """Its cells, each with its offset, and where it ends. The csv module tells no offsets."""
    cell = regex(rf""" *"(?:[^"]|"")*+"[ \r]*(?![^{separator}\n])|[^{separator}\n]*""")
    cells, limit = [], start + _LONGEST_ROW
    while found := cell.match(text, start, limit):
        value = found[0].strip(" \r\"'`")
        cells.append((start + found[0].find(value), value))
        start = found.end() + 1
        if start > limit or not text.startswith(separator, start - 1):
            break
    return cells, start - 1


def _is_name(text: str) -> bool:
    return len(text) < 40 and names.role(text) in ("password", "secret")


def _judge(source: Source, name: str, start: int, value: str) -> Iterator[Hit]:
    if _is_name(name) and (rule := classify(source, name, value, start, wordy=False)):
        yield Hit(start, start + len(value), rule, value)
