"""Following a command through its pipelines, substitutions, variables and wrappers."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from gitsentry.shell.call import SHELLS, UNKNOWN, Args, Call
from gitsentry.shell.output import output
from gitsentry.shell.syntax import Command, Part, Script, Word, literal, parse
from gitsentry.shell.wrappers import Inner, unwrap

MAX_COMMAND = 4 << 20
MAX_CALLS = 20_000
MAX_WRAPPING = 12
MAX_VALUES = 200  # of one word, after braces and loop variables
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[[^]]*\])?(\+?)=")
_DECLARES = ("export", "declare", "local", "readonly", "typeset")
_INHERITED = ("TMPDIR", "TEMP", "TMP", "USER", "CLAUDE_PROJECT_DIR", "XDG_CACHE_HOME")


class Trace(NamedTuple):
    calls: tuple[Call, ...]
    complete: bool  # False when some of the text was not understood
    certain: bool = True  # False when a variable names a program, or a file that is written


class Scope:
    """The state of one shell. A variable holds each value that a loop gives it."""

    def __init__(self, cwd: str, variables: dict[str, list[str]], remote: bool = False) -> None:
        self.cwd, self.variables, self.remote = cwd, variables, remote
        self.folders: list[str] = []
        self.throwaway = False
        self.exported: frozenset[str] = frozenset()

    def child(self) -> "Scope":
        child = Scope(self.cwd, dict(self.variables), self.remote)
        child.throwaway, child.exported = self.throwaway, self.exported
        return child

    def environment(self) -> dict[str, str]:
        values = {name: self.variables.get(name, []) for name in self.exported}
        return {name: found[0] if len(found) == 1 else UNKNOWN for name, found in values.items()}


@lru_cache(maxsize=4)
def trace(command: str, cwd: str, dialect: str = "posix") -> Trace:
    """Every call that `command` might make when started in `cwd`."""
    if len(command) > MAX_COMMAND:
        return Trace((), False)
    variables = {name: [os.environ[name]] for name in _INHERITED if os.environ.get(name)}
    variables = {"TMPDIR": ["/tmp"], "HOME": [os.path.expanduser("~")], **variables}
    walker = _Walker()
    inner = Inner(text=command.replace("\0", ""), powershell=dialect == "powershell")
    try:
        walker.enter(inner, Scope(cwd, variables), None)
    except (_TooMuch, RecursionError):
        walker.complete = False
    return Trace(tuple(walker.calls), walker.complete, walker.certain)


class _TooMuch(Exception):
    pass


class _Walker:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.complete = self.certain = True
        self.depth = 0
        self.written: dict[str, str] = {}  # files that this very command creates

    def enter(self, inner: Inner, scope: Scope, stdin: str | None) -> str:
        if not inner.text:
            return self.call(inner.argv, scope, stdin, (), inner.fed) if inner.argv else ""
        text = inner.text
        if inner.powershell:
            from gitsentry.shell.powershell import as_posix

            text, certain = as_posix(text)
            self.complete &= certain
        if inner.argv:
            scope.variables |= {str(n): [value] for n, value in enumerate(inner.argv)}
            scope.variables["@"] = list(inner.argv[1:])
        script, whole = parse(text)
        self.complete &= whole and UNKNOWN not in text
        return self.script(script, scope, stdin)

    def script(self, script: Script, scope: Scope, stdin: str | None) -> str:
        printed = []
        for pipeline in script:
            self.complete &= bool(pipeline)
            text = stdin
            for command in pipeline:
                # The last command keeps the scope: `... | while read x` sets x for the loop.
                text = self.command(
                    command, scope if command is pipeline[-1] else scope.child(), text
                )
            printed.append(text or "")
        return "".join(printed)[:MAX_COMMAND]

    def command(self, command: Command, scope: Scope, stdin: str | None) -> str:
        redirects = []
        for fd, operator, word in command.redirects:
            if operator.startswith("<<"):
                end = "\n" if operator == "<<<" else ""
                stdin = "\n".join(self.expand(word, scope, split=False)) + end
                continue
            self.certain &= operator == "<" or not _computed(word)
            for target in self.expand(word, scope, split=False):
                if operator in (">&", "<&") and (target.isdigit() or target == "-"):
                    continue
                if operator == "<":
                    stdin = self.written.get(Call((), scope.cwd).tidy_path(target), UNKNOWN)
                kind = operator if operator == "<" else ">>" if ">>" in operator else ">"
                redirects.append(("2>" if kind == ">" and fd not in ("", "1") else kind, target))
        if command.body is not None:
            printed = self.script(command.body, scope.child() if command.subshell else scope, stdin)
            return self.call(["cat"], scope, printed, tuple(redirects)) if redirects else printed
        argv: list[str] = []
        assigning = True
        for word in command.words:
            assigns = assigning and word[0].kind == "text" and _ASSIGNMENT.match(word[0].text)
            values = self.expand(word, scope, split=not assigns)
            argv += (
                [values[0] + "".join(" " + v.partition("=")[2] for v in values[1:])]
                if assigns and values
                else values
            )
            self.certain &= bool(assigns) or not assigning or not _computed(word)
            assigning = bool(assigns) or (assigning and literal(command.words[0]) in _DECLARES)
        return self.call(argv, scope, stdin, tuple(redirects), any(map(_computed, command.words)))

    def call(
        self,
        argv: Sequence[str],
        scope: Scope,
        stdin: str | None,
        redirects: tuple[tuple[str, str], ...],
        guessed: bool = False,
    ) -> str:
        if len(self.calls) > MAX_CALLS or self.depth > MAX_WRAPPING:
            raise _TooMuch
        env, words = {}, list(argv[1:] if argv and argv[0] in _DECLARES else argv)
        if len(words) < len(argv):
            words = [word for word in words if _ASSIGNMENT.match(word)]
        while words and (found := _ASSIGNMENT.match(words[0])):
            before = " ".join(scope.variables.get(found[1], [UNKNOWN])) + " " if found[2] else ""
            env[found[1]] = before + words.pop(0)[found.end() :]
        if words and (alias := scope.variables.get(f"alias {words[0]}")):
            words[:1] = alias
        call = Call(tuple(words), scope.cwd, env, stdin, redirects, scope.remote)
        call = call._replace(
            guessed=guessed, throwaway=scope.throwaway, exported=scope.environment()
        )
        if argv and argv[0] == "export":
            scope.exported = scope.exported.union(env)
        inners = unwrap(call) or self.own_script(call)
        self.calls.append(call._replace(wraps=bool(inners)))
        self.builtin(call, scope)
        printed = []
        self.depth += 1
        for inner in inners:
            inside = scope if call.program in ("eval", "command", "builtin") else scope.child()
            inside.variables |= {name: [value] for name, value in env.items()}
            if inside is not scope:
                inside.exported = frozenset(() if _clears(call) else (*scope.exported, *env))
            if inner.folder:
                inside.cwd = call.path(inner.folder)
            if inner.remote:
                inside = Scope("/remote", inside.variables, remote=True)
                inside.throwaway = inner.throwaway
            printed.append(self.enter(inner, inside, stdin if inner.reads_stdin else None))
        self.depth -= 1
        text = "".join(printed) if inners else output(call)
        for operator, target in redirects:
            if operator == ">":
                self.written[call.tidy_path(target)] = text
        return text

    def own_script(self, call: Call) -> list[Inner]:
        """A shell script that the command wrote and now runs."""
        if not self.written or not call.argv:
            return []
        by_shell = call.program in SHELLS or call.program in ("source", ".")
        names = Args(call.args, ordered=True).operands if by_shell else call.argv
        text = self.written.get(call.tidy_path(names[0])) if names else None
        if text and (by_shell or re.match(r"#!.*sh\b", text)):
            return [Inner(names, text)]
        return []

    def builtin(self, call: Call, scope: Scope) -> None:
        program = call.program
        if not call.argv:
            scope.variables |= {name: [value] for name, value in call.env.items()}
        elif program in ("cd", "pushd", "popd"):
            target = [*Args(call.args).operands, *scope.variables["HOME"]][0]
            if program == "popd" or target == "-":
                target = scope.folders.pop() if scope.folders else UNKNOWN
            scope.folders.append(scope.cwd)
            scope.cwd = call.tidy_path(target)
        elif program in ("for", "select") and call.args:
            scope.variables[call.args[0]] = list(call.args[2:]) or [UNKNOWN]
        elif program == "unset":
            scope.exported = scope.exported.difference(call.args)
        elif program == "alias":
            for name, _, text in (arg.partition("=") for arg in call.args):
                scope.variables[f"alias {name}"] = text.split()
        elif program == "read":
            for name in Args(call.args, "-d -p -n -t -u").operands:
                scope.variables[name] = (call.stdin or UNKNOWN).split("\n")[:MAX_VALUES]
                scope.variables[name] = [line for line in scope.variables[name] if line]

    def expand(self, word: Word, scope: Scope, *, split: bool) -> list[str]:
        """The arguments that a word becomes. Globs stay as they are."""
        choices: list[list[str]] = [[]]  # each is a list of pieces; NUL separates fields
        for part in word:
            values = self.values(part, scope)
            if part.kind == "text" and not part.quoted:
                if part is word[0] and "~" in part.text:
                    home = scope.variables["HOME"][0].replace("\\", "\\\\")
                    values = [re.sub(r"(^|^\w+=)~(?=/|$)", rf"\g<1>{home}", part.text)]
                    values = [os.path.expanduser(values[0])]
                values = _braces(values[0]) if split else values
            elif split and not part.quoted:
                values = [re.sub(r"\s+", "\0", value) for value in values]
            if len(values) == 1:
                for choice in choices:
                    choice.append(values[0])
            else:
                choices = [[*choice, value] for choice in choices for value in values]
                self.complete &= len(choices) <= MAX_VALUES
                del choices[MAX_VALUES:]
        if sum(len(piece) for choice in choices for piece in choice) > 2 * MAX_COMMAND:
            raise _TooMuch
        texts = ["".join(choice) for choice in choices]
        if not split:
            return [text.replace("\0", "") for text in texts]
        quoted = any(part.quoted for part in word)
        return [field for text in texts for field in text.split("\0") if field or quoted]

    def values(self, part: Part, scope: Scope) -> list[str]:
        if part.kind == "text":
            return [part.text]
        if part.script is not None:
            printed = self.script(part.script, scope.child(), None).rstrip("\n")
            if part.text != "file":
                return [printed]
            name = f"/dev/fd/{len(self.calls) + 63}"
            self.written[Call((), scope.cwd).tidy_path(name)] = printed
            return [name]
        rest = "".join(self.expand(part.inner, scope, split=False)[:1]) if part.inner else ""
        known = [scope.cwd] if part.text == "PWD" else scope.variables.get(part.text)
        if part.kind == "other":
            return [UNKNOWN]
        if rest.startswith((":-", ":=")):
            return known or [rest[2:]]
        if known and rest in ("[@]", "[*]"):
            return " ".join(known).split()
        return known if known and (rest in ("", "%/") or rest.startswith(":?")) else [UNKNOWN]


def _clears(call: Call) -> bool:
    """Whether a wrapper may keep variables from what it runs."""
    resets = call.program == "env" and "".join(call.args[:1]).startswith("-")
    return resets or call.program in ("sudo", "doas", "pkexec", "su", "runuser")


def _computed(word: Word) -> bool:
    """Control flow is flattened, so the value that we hold for such a word may not be the one."""
    return any(part.kind != "text" for part in word)


def _braces(text: str) -> list[str]:
    done: list[str] = []
    waiting = [text]
    while waiting and len(done) + len(waiting) <= MAX_VALUES:
        word = waiting.pop()
        if "{" in word and (found := re.search(r"\{([^{},]*,[^{}]*)\}", word)):
            before, after = word[: found.start()], word[found.end() :]
            waiting += [before + item + after for item in reversed(found[1].split(","))]
        else:
            done.append(word)
    return done + waiting
