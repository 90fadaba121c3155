"""What a call prints, where that can be told beforehand. Lists of files come out as globs."""

import os
import re
from binascii import a2b_base64
from collections.abc import Callable
from itertools import pairwise

from gitsentry.shell.call import UNKNOWN, Args, Call
from gitsentry.shell.syntax import unescape

_FILTERS = ("sort", "uniq", "head", "tail", "tee", "tac", "grep", "egrep", "rg")


def output(call: Call) -> str:
    if call.program in _PRINTS:
        return _PRINTS[call.program](call)
    if call.program == "git" and call.args == ("rev-parse", "--show-toplevel"):
        folder = call.cwd
        while folder != os.path.dirname(folder) and not os.path.exists(f"{folder}/.git"):
            folder = os.path.dirname(folder)
        return folder
    passed_on = call.stdin if call.program in _FILTERS else None
    return "\n".join(_listed(call)) or passed_on or UNKNOWN


def _echo(call: Call) -> str:
    flags = call.args[0] if "".join(call.args[:1]) in ("-n", "-e", "-ne", "-en", "-E") else ""
    text = " ".join(call.args[bool(flags) :])
    return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _cat(call: Call) -> str:
    if call.args in ((), ("-",)) and call.stdin is not None:
        return call.stdin
    return "" if call.args == ("/dev/null",) else UNKNOWN


def _printf(call: Call) -> str:
    args = call.args[1:] if call.args[:1] == ("--",) else call.args
    template, values = unescape("".join(args[:1])), list(reversed(args[1:]))
    text = ""
    while True:
        left = len(values)
        text += re.sub(
            r"%%|%[-\d.]*[a-z]",
            lambda found: "%" if found[0] == "%%" else values.pop() if values else "",
            template,
        )
        if len(values) in (0, left):
            return text


def _base64(call: Call) -> str:
    decodes = call.stdin and Args(call.args).has("-d -D --decode")
    try:
        return a2b_base64(call.stdin or "").decode() if decodes else UNKNOWN
    except ValueError:
        return UNKNOWN


def _of_one(change: Callable[[Call, str], str]) -> Callable[[Call], str]:
    return lambda call: change(call, *call.args) or "." if len(call.args) == 1 else UNKNOWN


_PRINTS: dict[str, Callable[[Call], str]] = {
    **dict.fromkeys(("", ":", "true"), lambda call: ""),
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
    "base64": _base64,
    "realpath": _of_one(Call.path),
    "pwd": lambda call: call.cwd,
    "mktemp": lambda call: "/tmp/tmp.mktemp",
    "which": lambda call: "".join(call.args[-1:]),
    "command": lambda call: call.args[-1] if call.args[:1] == ("-v",) else UNKNOWN,
    "dirname": _of_one(lambda call, path: os.path.dirname(path)),
    "basename": _of_one(lambda call, path: os.path.basename(path)),
}


def _listed(call: Call) -> list[str]:
    program, given = call.program, Args(call.args)
    if program in ("find", "gfind", "fd", "fdfind"):
        return found_by(call)
    if program == "ls":
        folder = len(given.operands) == 1 and os.path.isdir(call.path(given.operands[0]))
        return ["*"] if folder and not given.has("-d") else given.operands or ["*"]
    if program == "git" and (given.operands[:1] == ["ls-files"] or given.has("--name-only")):
        named = given.operands[1:] if given.operands[:1] == ["ls-files"] else []
        return [f"**/{name}" if name[:1] == "*" else name for name in named] or ["**/*"]
    if program in ("grep", "rg") and given.has("-l -L --files --files-with-matches"):
        return [f"{root}/**/*" for root in given.operands[1:] or ["."]]
    return []


def finds_no_content(call: Call) -> bool:
    """Whether `find` selects only links, pipes or sockets, or can delete only empty folders."""
    kinds = {b for a, b in pairwise(call.args) if a == "-type"}
    harmless = set("lpsd" if "-delete" in call.args else "lps")
    tests = " ".join(call.args)
    widened = re.search(r" (-o|-or|,) |(!|-not) (-type|\()|-(delete|exec) .*-type", tests)
    selected = set(",".join(kinds).split(",")) <= harmless
    return call.program in ("find", "gfind") and selected and not widened


def found_by(call: Call) -> list[str]:
    """Globs that cover what `find` or `fd` selects. With no test, it is the folders themselves."""
    if call.program.startswith("fd"):
        given = Args(call.args, "-e --extension -t --type -E --exclude -d -x -X --exec")
        name = "*." + given.value("-e --extension") if given.has("-e --extension") else ""
        pattern = "".join(given.operands[:1]).strip("^$").replace("\\.", ".")
        return [f"./**/{name or (pattern if '.' not in pattern[:1] else '*' + pattern) or '*'}"]
    args = [arg for arg in call.args if arg not in ("-H", "-L", "-P", "-E")]
    count = next((n for n, arg in enumerate(args) if arg[:1] in ("-", "(", "!")), len(args))
    roots, tests = args[:count] or ["."], args[count:]
    end = next((n for n, arg in enumerate(tests) if arg.startswith(("-exec", "-ok"))), len(tests))
    names, narrowed = [], finds_no_content(call)
    for index, test in enumerate(tests[:end]):
        if test in ("-name", "-iname", "-path", "-ipath") and index + 1 < end:
            pruned = tests[index + 2 : index + 4] == ["-prune", "-o"]
            if not pruned and tests[index - 1] not in ("!", "-not"):
                names.append(tests[index + 1].removeprefix("*/").removeprefix("./"))
            narrowed = True
        narrowed |= test in ("-empty", "-regex", "-maxdepth", "-size", "-xtype")
    if not names and not narrowed:
        return roots
    return [f"{root.rstrip('/')}/**/{name}" for root in roots for name in names or ["*"]]
