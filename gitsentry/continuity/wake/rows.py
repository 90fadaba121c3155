"""Reading named fields from a CSV or JSONL file. Problems are ValueErrors that name the line."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice

TITLE_ROWS = 20  # how far down the header may be
Row = tuple[int, list[str]]  # the line number, and the wanted fields in order


def read(name: str, text: str, fields: Sequence[str]) -> list[Row]:
    if not text.strip():
        return []
    is_json = name.lower().endswith((".jsonl", ".ndjson", ".json")) or text.lstrip()[0] == "{"
    return list((_jsonl if is_json else _csv)(text, fields))


def _same(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _jsonl(text: str, fields: Sequence[str]) -> Iterator[Row]:
    unseen = set(fields)
    whole = _parsed(text) if text.lstrip()[0] == "[" else None
    lines = ((n, _parsed(line)) for n, line in enumerate(text.split("\n"), 1) if line.strip())
    for number, row in enumerate(whole, 1) if isinstance(whole, list) else lines:
        if not isinstance(row, dict):
            raise ValueError(f"line {number} is not a JSON object")
        values = [_member(row, field) for field in fields]
        unseen -= {field for field, value in zip(fields, values, strict=True) if value is not ...}
        yield number, ["" if value in (None, ...) else str(value).strip() for value in values]
    if unseen:
        raise ValueError(f"no line has the field {min(unseen)!r}")


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _member(value: object, field: str) -> object:
    """`a.b` reaches into an object. `...` stands for a field that is not there."""
    if not isinstance(value, dict):
        return ...
    if field in value:
        return value[field]
    members = {_same(name): item for name, item in value.items()}
    first, dot, rest = _same(field).partition(".")
    return _member(members.get(first), rest) if dot else members.get(first, ...)


def _csv(text: str, fields: Sequence[str]) -> Iterator[Row]:
    wanted = [_same(field) for field in fields]
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for delimiter in sorted(",;\t|", key=text[:4096].count, reverse=True):
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for header in islice(reader, TITLE_ROWS):
            names = [_same(name) for name in header]
            if not set(wanted) <= set(names):
                continue
            if twice := [field for field in fields if names.count(_same(field)) > 1]:
                raise ValueError(f"two columns are named {twice[0]!r}")
            columns = [names.index(name) for name in wanted]
            for row in reader:
                if any(cell.strip() for cell in row[len(header) :]):
                    raise ValueError(f"line {reader.line_num} has more fields than the header")
                values = [row[column].strip() if column < len(row) else "" for column in columns]
                if any(values) and row != header:
                    yield reader.line_num, values
            return
    raise ValueError(f"no header row names {' and '.join(map(repr, fields))}")
