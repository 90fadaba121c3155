"""The lines that give a file its structure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitsentry.code.languages import family_of, language_of
from gitsentry.code.parse import Unparsable, parse
from gitsentry.code.skipping import MAX_BYTES, role

_WIDTH = 110
_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed"
    r"|open|data|async|unsafe|override|virtual|inline|extern|partial|suspend|local"
    r"|pub(?:\([a-z]+\))?) +)*"
)
_DEFINITIONS = [
    # class Cart, func (s *Server) Run(, pub fn parse(, resource "aws_s3_bucket"
    _MODIFIERS + r"(?:class|struct|enum|interface|trait|impl|object|module|mod|namespace|type"
    r"|record|protocol|extension|defp?|defmodule|fn|func?|function\*?|sub|resource|message|service)"
    r"[ <][^;]*",
    # const load = async (id) => {
    _MODIFIERS + r"(?:const|let|var) +\w+[^=]*= *(?:async +)?(?:function|\(.*=>|\w+ *=>).*",
    # public int size() {    render(props) {    static int parse(char *text)    build() {
    r"(?!(?:if|for|foreach|while|switch|catch|return|else|do|try|new|await|throw|using|with)\b)"
    r"\w[\w:<>,\[\]*&~?. ]*\([^;=]*\)[\w:<>,\[\]|?. ]*\{",
    r"(?:describe|it|test)(?:\.\w+)?\( *['\"`].*",
    r"(?i:(?:create|alter) +(?:or +replace +)?(?:table|view|function|index|procedure)\b.*)",
]
_DEFINITION = re.compile("|".join(_DEFINITIONS))
_C_FUNCTION = re.compile(r"\w[\w:<>,*&~ ]*\([^;]*")  # its brace stands on a later line
_KEY = re.compile(r"""\[.*\]|(?:- )?["']?[\w$@./ -]+["']? *:(?: .*|[\[{].*)?""")
_DATA = ("json", "yaml", "yml", "toml", "ini", "cfg", "conf")
_C_FAMILY = ("c", "h", "cc", "cpp", "hpp", "cxx")


class Mark(NamedTuple):
    line: int
    depth: int
    text: str
    end: int = 0  # where known


def outline(path: str, lines: list[str]) -> list[Mark]:
    suffix = path.rpartition(".")[2].lower()
    if suffix in ("md", "mdx", "markdown"):
        return list(_headings(lines))
    return _parsed(path, lines) or list(_by_look(lines, suffix))


def _parsed(path: str, lines: list[str]) -> list[Mark]:
    """Nothing for a file that is being edited, or whose structure is in `describe` calls."""
    language, source = language_of(path), "\n".join(lines).encode(errors="replace")
    if not language or len(source) > MAX_BYTES or (family_of(path), role(path)) == ("js", "test"):
        return []
    try:
        parsed = parse(language, source)
    except Unparsable:
        return []
    marks: dict[int, Mark] = {}
    for found in parsed.definitions if parsed.flawless else ():
        if found.kind != "variable":
            text = lines[found.line - 1].strip()[:_WIDTH].rstrip(": {")
            marks.setdefault(found.line, Mark(found.line, found.depth, text, found.end))
    return sorted(marks.values())


def _headings(lines: list[str]) -> Iterator[Mark]:
    fenced = False
    for number, line in enumerate(lines, 1):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (heading := re.match(r"(#{1,6}) +(.*)", line)):
            yield Mark(number, len(heading[1]) - 1, heading[2][:_WIDTH])


def _by_look(lines: list[str], suffix: str) -> Iterator[Mark]:
    pattern = _KEY if suffix in _DATA else _DEFINITION
    indents: list[int] = []
    for number, line in enumerate(lines, 1):
        text = line[:300].strip()
        indent = len(line) - len(line.lstrip())
        if pattern.fullmatch(text) or (suffix in _C_FAMILY and _C_FUNCTION.fullmatch(line[:300])):
            indents = [*(outer for outer in indents if outer < indent), indent]
            yield Mark(number, len(indents) - 1, text[:_WIDTH].rstrip(" {"))
