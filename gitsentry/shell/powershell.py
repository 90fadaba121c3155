"""PowerShell and cmd, restated as the POSIX commands that have the same effect."""

import re
from shlex import quote

from gitsentry.base import paths
from gitsentry.shell.call import UNKNOWN

_TOKEN = re.compile(
    r"""@'\n.*?\n'@|@"\n.*?\n"@|\#[^\n]*|&&|\|\||[\d*]?>>?(?:&\d)?|[;|\n(){}&]"""
    r"""|(?:'[^']*'|"(?:`.|[^"`])*"|`.|[^\s;|(){}&>'"`])+|\S""",
    re.DOTALL,
)
_CMDLETS = {
    name: posix
    for posix, names in {
        "rm": "remove-item ri rm del erase rd rmdir",
        "truncate -s 0": "clear-content clc",
        "cd": "set-location sl cd chdir push-location",
        "mv": "move-item mi move rename-item ren",
        "cp": "copy-item cpi copy",
        "tee": "set-content out-file",
        "tee -a": "add-content",
        "ls": "get-childitem gci dir ls get-item test-path",
        "cat": "get-content gc type",
        "grep": "select-string sls",
        "echo": "write-output write-host echo",
        "pwd": "get-location",
        "head": "select-object select sort-object measure-object format-table format-list",
        "tail": "where-object where ?",
        "eval": "invoke-expression iex",
    }.items()
    for name in names.split()
}
_SKIPPED_VALUES = ("-erroraction", "-ea", "-encoding", "-exclude", "-first", "-last", "-value")
_VARIABLES = {
    "home": "HOME",
    "userprofile": "HOME",
    "temp": "TMPDIR",
    "tmp": "TMPDIR",
    "pwd": "PWD",
}


def as_posix(text: str) -> tuple[str, bool]:
    """The translation, and whether it is certain: no blocks, expressions or variables."""
    lines: list[str] = []
    words: list[str] = []
    piped = False
    for token in [*_TOKEN.findall(text.replace("\r\n", "\n").replace("`\n", " ")), ";"]:
        if token in (";", "|", "\n", "(", ")", "{", "}", "&", "&&", "||"):
            if words:
                lines += [_statement(words, piped), "|" if token == "|" else "\n"]
            words, piped = [], token == "|"
        elif not token.startswith("#"):
            words.append(token)
    return " ".join(lines), not re.search(r"[$(){}&`@\[]", text)


def _statement(words: list[str], piped: bool) -> str:
    if words[1:2] == ["="]:
        if len(words) == 3 and words[2][0] in "'\"" and words[0][1:].isidentifier():
            return f"{words[0][1:].lower()}={_word(words[2])}"
        words = words[2:] or [":"]
    lowered = [word.lower() for word in words]
    if "-whatif" in lowered:
        return "true"
    if not (posix := _CMDLETS.get(lowered[0])):
        return " ".join(map(_word, words))
    return _cmdlet(posix, words, piped)


def _cmdlet(posix: str, words: list[str], piped: bool) -> str:
    operands, value, pattern = [], "", ""
    rest = iter(words[1:])
    for word in rest:
        if word.lower() in _SKIPPED_VALUES:
            skipped = next(rest, "")
            value = skipped if word.lower() == "-value" else value
        elif word.lower() in ("-filter", "-include"):
            pattern = next(rest, "").strip("'\"")
        elif word.lower() == "-append":
            posix += " -a"
        elif not word.startswith("-") and not re.fullmatch(r"/[a-zA-Z]", word):
            operands += word.split(",") if word[0] not in "'\"" else [word.rstrip(",")]
    operands = [operand for operand in operands if operand]
    if posix == "ls" and pattern:
        operands = [f"{folder}/**/{pattern}" for folder in operands or ["."]]
    if posix.startswith("tee") and (value or operands[1:]):
        posix, operands = f"echo {_word(value or operands[1])} | {posix}", operands[:1]
    if posix == "rm":
        posix = "rm -r" if operands else "xargs rm -r" if piped else f"rm -r {UNKNOWN}"
    return " ".join([posix, *map(_word, operands)])


def _word(token: str) -> str:
    if re.fullmatch(r"[\d*]?>>?(&\d)?", token):
        return token.lstrip("*")
    if token.lower() in ("$null", "nul"):
        return "/dev/null"
    if token.startswith(("@'", '@"')):
        return quote(token[3:-3])
    if token.startswith("'"):
        return quote(_path(token.strip("'")))
    text = re.sub(r"^~", "$home", _path(token.replace('"', "").replace("`", "")))
    pieces = re.split(r"(?:\$(?:env:)?|%(?=\w+%))(\w+)%?", text)
    return "".join(
        f'"${{{_VARIABLES.get(piece.lower(), piece.lower())}}}"' if index % 2 else quote(piece)
        for index, piece in enumerate(pieces)
    )


def _path(text: str) -> str:
    """Here `/c/x` is a folder named c on the current drive, which `/.` keeps apart from C:."""
    text = text.replace("\\", "/")
    if not paths.WINDOWS:
        return re.sub(r"^[A-Za-z]:/", "/", text)
    return f"/.{text}" if text.count("/") > 1 and paths.native(text) != text else text
