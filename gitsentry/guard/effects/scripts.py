"""The shell text behind a project's own scripts: a file, a package.json script, a make target."""

import json
import os
import re
from collections.abc import Iterator

from gitsentry.shell.call import SHELLS, Args, Call

MAX_SCRIPT = 1 << 20


def read(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_SCRIPT)


def behind(call: Call) -> Iterator[tuple[str, str]]:
    """Each text that the call would run, and the folder that it starts in."""
    program = call.program
    if program in ("npm", "yarn", "pnpm", "bun"):
        given = Args(call.args, "-C --prefix --cwd --dir -w --workspace --filter")
        folder = call.path(given.value("-C --prefix --cwd --dir"))
        names = [word for word in given.operands if word not in ("run", "run-script")][:1]
        yield from ((text, folder) for name in names for text in _package_scripts(folder, name))
    elif program in ("make", "gmake"):
        given = Args(call.args, "-C -f")
        folder = call.path(given.value("-C"))
        makefile = read(os.path.join(folder, given.value("-f") or "Makefile"))
        yield from ((line, folder) for line in _recipes(makefile, given.operands))
    elif program in SHELLS or program in ("source", "."):
        for name in Args(call.args, "-o", ordered=True).operands[:1]:
            yield read(call.path(name)), call.cwd
    elif "/" in call.argv[0] and re.match(r"#!.*sh\b", text := read(call.path(call.argv[0]))):
        yield text, call.cwd


def _package_scripts(folder: str, name: str) -> list[str]:
    try:
        scripts = json.loads(read(os.path.join(folder, "package.json")))["scripts"]
        return [str(scripts[key]) for key in (f"pre{name}", name, f"post{name}") if key in scripts]
    except (ValueError, KeyError, TypeError, RecursionError):
        return []  # the package manager will say what is wrong with the file


def _recipes(makefile: str, goals: list[str]) -> Iterator[str]:
    """The recipe lines of the goals and of what they depend on."""
    text = makefile.replace("\\\n", " ")
    rules = {
        target: (needs.split(), recipe)
        for targets, needs, recipe in re.findall(r"(?m)^(\w[^:=\n]*):(?!=)(.*)((?:\n\t.*)*)", text)
        for target in targets.split()
    }
    variables = {"RM": "rm -f", **dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", text))}
    waiting = list(goals or rules)[: len(goals) or 1]
    while waiting:
        needs, recipe = rules.pop(waiting.pop(), ([], ""))
        waiting += needs
        for line in recipe.split("\n\t")[1:]:
            line = re.sub(r"\$[({](\w+)[)}]", lambda m: variables.get(m[1], f"${m[1]}"), line)
            yield line.lstrip("@-+").replace("$$", "$")
