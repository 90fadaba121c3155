"""What a call prints, where that can be told beforehand. Lists of files come out as globs."""

import os
import re

from gitsentry.shell.call import UNKNOWN, Args, Call
from gitsentry.shell.syntax import unescape

_FILTERS = ("sort", "uniq", "head", "tail", "tee", "tac", "grep", "egrep", "rg")


def output(call: Call) -> str:
    program, args = call.program, call.args
    if program == "echo":
        flags = args[0] if args and args[0] in ("-n", "-e", "-ne", "-en", "-E") else ""
        text = " ".join(args[bool(flags) :])
        return (unescape(text) if "e" in flags else text) + "\n" * ("n" not in flags)
    if program == "printf" and args:
        return _printf(args[1:] if args[0] == "--" else args)
    if program in ("", ":", "true") or (program, args) == ("cat", ("/dev/null",)):
        return ""
    if program == "cat" and args in ((), ("-",)):
        return call.stdin if call.stdin is not None else UNKNOWN
    if program == "pwd":
        return call.cwd
    if program == "mktemp":
        return "/tmp/tmp.mktemp"
    if program == "which" or (program, args[:1]) == ("command", ("-v",)):
        return "".join(args[-1:])
    if program == "realpath" and len(args) == 1:
        return call.path(args[0])
    if program in ("dirname", "basename") and len(args) == 1:
        return os.path.split(args[0])[program == "basename"] or "."
    if program == "base64" and call.stdin and Args(args).has("-d -D --decode"):
        return _decoded(call.stdin)
    if program == "git" and args == ("rev-parse", "--show-toplevel"):
        folder = call.cwd
        while folder != os.path.dirname(folder) and not os.path.exists(f"{folder}/.git"):
            folder = os.path.dirname(folder)
        return folder
    if listed := _listed(call):
        return "\n".join(listed)
    return call.stdin if program in _FILTERS and call.stdin else UNKNOWN


def _printf(args: tuple[str, ...]) -> str:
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


def _decoded(text: str) -> str:
    from binascii import a2b_base64

    try:
        return a2b_base64(text).decode()
    except ValueError:
        return UNKNOWN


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
    names, narrowed = [], False
    for index, test in enumerate(tests[:end]):
        if test in ("-name", "-iname", "-path", "-ipath") and index + 1 < end:
            excluded = tests[index - 1] in ("!", "-not") or tests[index + 2 : index + 4] == [
                "-prune",
                "-o",
            ]
            if not excluded:
                names.append(tests[index + 1].removeprefix("*/").removeprefix("./"))
            narrowed = True
        narrowed |= test in ("-empty", "-regex", "-maxdepth", "-size", "-xtype")
    if not names and not narrowed:
        return roots
    return [f"{root.rstrip('/')}/**/{name}" for root in roots for name in names or ["*"]]
