"""The lines that give a file its structure."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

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
    if suffix in ("py", "pyi"):
        try:
            with warnings.catch_warnings(action="ignore"):
                return list(_python(ast.parse("\n".join(lines)), lines, 0))
        except (SyntaxError, ValueError, RecursionError):
            pass  # a file that is being edited; its keywords still show
    if suffix in ("md", "mdx", "markdown"):
        return list(_headings(lines))
    return list(_by_look(lines, suffix))


def _python(node: ast.AST, lines: list[str], depth: int) -> Iterator[Mark]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            text = lines[child.lineno - 1].strip()[:_WIDTH].rstrip(":")
            yield Mark(child.lineno, depth, text, child.end_lineno or 0)
            if isinstance(child, ast.ClassDef):
                yield from _python(child, lines, depth + 1)
        elif isinstance(child, ast.If | ast.Try | ast.ExceptHandler):
            yield from _python(child, lines, depth)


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
