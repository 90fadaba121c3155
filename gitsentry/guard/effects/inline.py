"""Code given on the command line or on stdin: Python, Node, Ruby, Perl, PHP, the Mongo shell."""

import os
import re
from collections.abc import Iterator
from shlex import join

from gitsentry.guard.effects import queries
from gitsentry.guard.effects.effect import Effect
from gitsentry.shell.call import UNKNOWN, Args, Call
from gitsentry.shell.changes import Change

_CODE_OPTIONS = {
    **dict.fromkeys(("python", "pypy", "ipython", "manage.py", "django-admin"), "-c --command"),
    **dict.fromkeys(("node", "nodejs", "bun", "tsx", "ts-node"), "-e -p --eval --print"),
    **dict.fromkeys(("ruby", "perl", "rscript", "julia", "lua", "elixir"), "-e -E"),
    **dict.fromkeys(("mongo", "mongosh", "artisan"), "--eval --execute"),
    "php": "-r",
}
_STRING_OR_COMMENT = (
    r'''(?:\b[rbf]{1,2})?("""|\'\'\'|["'`])((?:\\.|(?!\1)[^\\])*)\1|(?:^|(?<=\s))(?:\#|//)[^\n]*'''
)
_SUBSTITUTION = r"(?<![\w/])s/(?:\\.|[^/\\\n])*/(?:\\.|[^/\\\n])*/"  # Perl's s/old/new/
_MATCH = r"(?:\b(?:if|unless|and|or)|[=!]~) ?m?/(?:\\.|[^/\\\n])*/"  # and its `if /pattern/`
_DELETES = (
    r"(?:\b|(?=\x02))(?:rmtree|remove_tree|os\.remove|removedirs|unlink|unlinkSync|rmSync|rmdirSync|removeSync"
    r"|emptyDirSync|rimraf(?:\.sync|Sync)?|(?:fs|fsp|fse|promises|Deno|\x02\))\.(?:rm|remove|emptyDir)"
    r"|FileUtils\.(?:rm\w*|remove\w*)|File\.delete|file\.remove|os\.truncate|truncateSync|(?<![.\w])(?:remove|rm|rm_rf)(?=\())\b"
)
_RUNS = (
    r"(?<!/\.)\b(?:system|popen|Popen|exec|execSync|execFileSync|spawn|spawnSync|shell_exec|passthru"
    r"|check_call|check_output|getoutput|(?:subprocess|sp)\.(?:run|call)|(?<!\.)run)\b"
)
_DROPS_DATA = (
    r"(?:\.|::|->)(?:drop(?=\(\))|drop_?(?:[aA]ll\w*|[dD]atabase|[cC]ollection|[tT]able|[uU]ser|Index\w*)"
    r"|delete(?:Many|One|_many|_one|_all|_by)|destroy_all|flush(?:all|db|All|Db)|truncate(?=\(\))"
    r"|(?:delete|terminate)_(?:bucket|objects?|table|instances|db_\w+|stack|index|collection|queue))\b"
    r"|\b(?:boto3|google\.cloud|azure|kubernetes)\b[\s\S]{0,2000}?\.(?:delete|purge)_\w+\("
    r"|\bobjects\b[^;\n]*\.delete\(\)|\bdb\.[^;\n]*\.remove\(|\.query\b[^;\n]*\.delete\(\)|\)->delete\(\)"
    r"|\b(?:requests|httpx|axios)\.delete\(|\.updateMany\(\s*\{\s*\}"
    r"|&:(?:destroy|delete)\b|\.destroy(?:!|_by\b)|\.(?:find\w*!?\([^;\n]*\)|first|last)\.destroy\b"
)


def code_of(call: Call) -> str:
    program = call.program.rstrip("0123456789.")
    if program in ("deno", "rails") or program.endswith("-rails"):
        verb, *rest = Args(call.args, "-e --environment").operands or [""]
        if verb in ("eval", "runner", "r", "console", "c"):
            return "".join(rest[-1:] if rest != ["-"] else []) or call.stdin or ""
    if program in ("awk", "gawk"):
        return "".join(Args(call.args, "-F -v").operands[:1])
    if (names := _CODE_OPTIONS.get(program)) is None:
        return ""
    given = Args(call.args, names + " -M -m")
    reads_stdin = given.operands[:1] in ([], ["-"], ["shell"]) or program.startswith("mongo")
    return "\n".join(given.values(names)) or (reads_stdin and call.stdin) or ""


class Code:
    """Source text with its strings set aside, so that what they mention does not count."""

    def __init__(self, source: str) -> None:
        self.strings: list[str] = []
        source = re.sub(r"""array_map\(['"]unlink['"],""", "unlink(", source)
        self.bare = re.sub(_STRING_OR_COMMENT, self._set_aside, source, flags=re.S)
        self.bare = re.sub(f"{_SUBSTITUTION}|{_MATCH}", "", self.bare)
        for name, alias in re.findall(r"\b(rmtree|remove|unlink|rmSync|rm) as (\w+)", self.bare):
            self.bare = re.sub(rf"(?<![.\w]){alias}\(", f"{name}(", self.bare)

    def _set_aside(self, found: "re.Match[str]") -> str:
        if not found[1]:
            return ""
        self.strings.append(re.sub(r"[$#]?\{[^{}]+\}", UNKNOWN, found[2]))
        return f"\1{len(self.strings) - 1}\2"

    def _strings_in(self, expression: str) -> list[str]:
        return [self.strings[int(n)] for n in re.findall("\1(\\d+)\2", expression)]

    def _argument(self, at: int) -> str:
        """The first argument of the call whose name ends at `at`."""
        depth, text = 0, self.bare[at : at + 500].lstrip().removeprefix("(")
        for index, char in enumerate(text):
            depth += (char in "([{") - (char in ")]}")
            if depth < 0 or (depth == 0 and char in ",;\n"):
                return text[:index]
        return text

    def _paths(self, expression: str, depth: int = 0) -> list[str]:
        """Where an expression points, following variables and loops back to their strings."""
        if re.search(r"mkdtemp|mkstemp|[tT]emporary|tmpdir|tempdir|mktemp", expression):
            return []
        names = re.findall(r"[A-Za-z_]\w*", expression) if depth < 3 else []
        parts = []
        for name in names:
            source = re.search(rf"\b{name}\s*(?:=(?![=>])|\b(?:in|of)\b)([^;\n]+)", self.bare)
            if source and source[1].strip() != expression.strip():
                if not (found := self._paths(source[1], depth + 1)):
                    return []
                parts = found
                break
        strings = [os.path.expanduser(text) for text in self._strings_in(expression)]
        if strings and expression.lstrip().startswith(("[", "(")):
            return strings
        if re.search(r"\bhome(dir)?\b|HOME", expression) or "HOME" in strings:
            parts, strings = [os.path.expanduser("~")], [s for s in strings if s != "HOME"]
        elif re.search(r"environ|getenv|\benv\b|ENV|argv", expression):
            return [UNKNOWN]
        if "rglob" in expression and strings:
            strings.insert(-1, "**")
        if re.search(r"listdir|iterdir|readdir|scandir|walk", expression):
            strings.append("*")
        if parts or strings:
            return [os.path.join(part, *strings) for part in parts or [""]]
        return ["**/*"]

    def changes(self) -> Iterator[tuple[str, Change]]:
        for found in re.finditer(_DELETES, self.bare):
            line = re.split(r"[;\n]", self.bare[max(0, found.start() - 200) : found.start()])[-1]
            if re.search(r"\b(import|def|function|const \{)[^=(]*$", line) or "-M" in line:
                continue
            if self.bare.startswith((".", ")"), found.end()):
                continue  # it is named, and not called
            argument = self._argument(found.end())
            if found[0] == "unlink" and line.endswith(".") and (not argument or "=" in argument):
                argument = re.split(r"[\s\[]", line)[-1]  # the path is the receiver
            if argument.strip():
                yield from ((path, "deletes") for path in self._paths(argument))
        for found in re.finditer(
            "\\b(?:open|writeFileSync|writeFile)\\(\1(\\d+)\2, ?\1(\\d+)\2\\)?(\\.close|\\s*$)?",
            self.bare,
        ):
            path, second = self.strings[int(found[1])], self.strings[int(found[2])]
            if not found[0].startswith("open") or second.startswith("w"):
                empties = not second or (found[0].startswith("open") and found[3] is not None)
                yield os.path.expanduser(path), "empties" if empties else "overwrites"

        for found in re.finditer(
            r"\x01(\d+)\x02\)\.write_(?:text|bytes)\((?:\x01(\d+)\x02\))?", self.bare
        ):
            empties = bool(found[2]) and not self.strings[int(found[2])]
            yield self.strings[int(found[1])], "empties" if empties else "overwrites"

    def commands(self) -> Iterator[str]:
        yield from self._strings_in("".join(re.findall("\\$(\1\\d+\2)", self.bare)))  # $`...`
        for verb, given in re.findall(r"\bgit\.(\w+)\(([^)]*)", self.bare):  # GitPython
            yield join(["git", verb, *self._strings_in(given)])
        for found in re.finditer(_RUNS, self.bare):
            argument = self._argument(found.end())
            words = self._strings_in(argument)
            listed = re.match(r"\(\s*\x01\d+\x02,\s*(\[[^]]*|\x01[^)]*)", self.bare[found.end() :])
            if listed:
                yield join(words + self._strings_in(listed[1]))
            elif words and argument.lstrip().startswith("["):
                yield join(words)
            elif words:  # strings that are added up, perhaps with a variable at the end
                yield UNKNOWN.join([*words, ""] if re.search(r"[a-z]\s*$", argument) else words)

    def effects(self) -> Iterator[Effect]:
        if re.search(_DROPS_DATA, self.bare):
            yield Effect(9, "deletes data through a database or cloud library")
        if not any(re.fullmatch(r":memory:|/tmp/\S+\.(db|sqlite3?)", s) for s in self.strings):
            for found in re.finditer(
                r"\b(?:execute\w*|query|exec|sql|run|raw|\$executeRaw\w*)\b", self.bare
            ):
                argument = self._argument(found.end()).strip()
                if argument.isidentifier():
                    argument = "".join(re.findall(rf"\b{argument} ?= ?(\S+)", self.bare))
                for text in self._strings_in(argument):
                    if reason := queries.destroys(text):
                        yield Effect(9, reason)
