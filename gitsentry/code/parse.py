"""One file's definitions, calls and imports.

The queries capture a definition as its kind, with `@name` and perhaps `@owner`; a called name as
`@call`; a module as `@import`, perhaps with the `@item` taken from it; and comments and strings
as `@prose`.
"""

import re
import time
from functools import cache
from importlib import import_module, resources
from typing import NamedTuple

import msgspec
import tree_sitter

from gitsentry.code.languages import LANGUAGES

MAX_SECONDS = 5.0  # of processor time, for one file
MAX_DEPTH = 200  # of the syntax tree; nothing below it is captured
MAX_UNREAD = 10_000  # tokens in one syntax error; a query takes quadratic time over them
_PIECE = 1 << 12
_MAX_NAME = 200
_KINDS = ("function", "class", "type", "module", "variable", "extension", "namespace")
# These hold definitions, but the name that they carry is defined elsewhere or many times.
SCOPES = ("extension", "namespace")
_WORD = re.compile(r"\w+")


class Definition(msgspec.Struct, array_like=True, frozen=True, gc=False):
    name: str
    kind: str
    line: int  # of the name
    end: int
    depth: int
    owner: str  # the type or function that it belongs to, if any

    @property
    def full_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


decode_definitions = msgspec.msgpack.Decoder(list[Definition]).decode


class Parsed(NamedTuple):
    definitions: list[Definition]  # outer before inner
    calls: list[tuple[str, int]]
    imports: list[str]
    prose: list[tuple[int, int]]  # byte ranges, in order
    flawless: bool


class Unparsable(Exception):
    """The source is past one of the limits."""


class _Found(NamedTuple):
    whole: tree_sitter.Node
    name: tree_sitter.Node
    kind: str
    owner: str


def parse(language: str, source: bytes) -> Parsed:
    """What can be read of `source`, which may hold syntax errors."""
    loaded, query = _grammar(language)
    root = _tree(loaded, source).root_node
    cursor = tree_sitter.QueryCursor(query)
    cursor.set_max_start_depth(MAX_DEPTH)
    calls, imports, prose = [], [], []
    found: dict[int, _Found] = {}

    def text(node: tree_sitter.Node) -> str:
        return source[node.start_byte : node.end_byte][:_MAX_NAME].decode(errors="replace")

    for _, captured in cursor.matches(root):
        if nodes := captured.get("call"):
            calls.append((text(nodes[0]).rpartition(":")[2], nodes[0].end_point[0] + 1))
        elif nodes := captured.get("prose"):
            prose.append(nodes[0].byte_range)
        elif nodes := captured.get("import"):
            module = text(nodes[0]).strip('"<>`')
            if items := captured.get("item"):
                module += ("" if module.endswith(".") else ".") + text(items[0])
            imports.append(module)
        else:
            name = captured["name"][0]
            kind = next(kind for kind in _KINDS if kind in captured)
            owner = text(captured["owner"][0]) if "owner" in captured else ""
            if kind != "variable" or name.start_byte not in found:
                found[name.start_byte] = _Found(captured[kind][0], name, kind, owner)
    definitions = []
    around: list[tuple[int, Definition]] = []
    for whole, name, kind, owner in sorted(found.values(), key=_outer_first):
        while around and around[-1][0] <= whole.start_byte:
            around.pop()
        qualifier, _, bare = text(name).rpartition("::")
        if written := _WORD.search(owner or qualifier.rpartition("::")[2]):
            owner = written[0]
        elif around and around[-1][1].kind != "namespace":
            owner = around[-1][1].name
        last_row, last_column = whole.end_point
        line, end = name.start_point[0] + 1, last_row + bool(last_column)
        definitions.append(Definition(bare, kind, line, max(line, end), len(around), owner))
        if kind != "variable" and whole.type != "type_definition":  # C names a typedef last
            around.append((whole.end_byte, definitions[-1]))
    return Parsed(
        definitions, calls, list(dict.fromkeys(imports)), sorted(prose), not root.has_error
    )


def _outer_first(found: _Found) -> tuple[int, int]:
    return found.whole.start_byte, -found.whole.end_byte


def _tree(language: tree_sitter.Language, source: bytes) -> tree_sitter.Tree:
    """The source is fed in pieces, so that it can be cut short when time is up."""
    deadline = time.thread_time() + MAX_SECONDS

    def read(offset: int, _: object) -> bytes:
        return source[offset : offset + _PIECE] if time.thread_time() < deadline else b""

    tree = tree_sitter.Parser(language).parse(read)
    flawed = [tree.root_node]
    while flawed:
        node = flawed.pop()
        if time.thread_time() >= deadline or (node.is_error and node.child_count > MAX_UNREAD):
            raise Unparsable
        flawed += (child for child in node.children if child.has_error)
    return tree


@cache
def _grammar(name: str) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    language = LANGUAGES[name]
    entry = getattr(import_module(f"tree_sitter_{language.module}"), language.entry)
    loaded = tree_sitter.Language(entry())
    folder = resources.files("gitsentry.code") / "queries"
    parts = ((folder / f"{part}.scm").read_text("utf-8") for part in language.queries.split())
    return loaded, tree_sitter.Query(loaded, "\n".join(parts))
