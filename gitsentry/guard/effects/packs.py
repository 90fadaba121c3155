"""Rule packs, and the command patterns that they share with the user's settings.

Under a pack's `[program …]` heading, each rule is `SCORE PATTERN = REASON`, and the first that
matches decides. A score of 0 is harmless, and a bare `0` as the first rule marks a program whose
arguments are never commands. Indented lines are examples: `+` is destructive and `-` is harmless.
"""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from gitsentry.guard.effects.verbs import READS, TEXT_OPTIONS
from gitsentry.shell.call import Call, git_arguments

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "packs")


class Rule(NamedTuple):
    score: int  # 0 is harmless
    pattern: str
    reason: str
    takes_text: bool = False  # the program's arguments are names or text, and never orders


@cache
def sections() -> list[tuple[str, list[str], str]]:
    """Pack, programs and text. Rules are split up only for the programs that a command runs."""
    found = []
    for name in sorted(os.listdir(FOLDER)):
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            for section in ("\n" + file.read()).split("\n[")[1:]:
                programs, _, text = section.partition("]\n")
                found.append((name.removesuffix(".rules"), programs.split(), text))
    return found


def examples() -> Iterator[tuple[str, str, bool]]:
    """Pack, command, and whether it is destructive."""
    for pack, _, text in sections():
        for line in map(str.strip, text.splitlines()):
            if line.startswith(("+ ", "- ")):
                yield pack, line[2:].replace("␤", "\n"), line[0] == "+"


def first_rule(call: Call) -> Rule | None:
    names = (call.program, call.program.removesuffix(".sh"), call.program.partition(".")[0] + ".*")
    for _, programs, text in sections():
        if any(name in programs for name in names):
            for line in text.splitlines():
                if line[:1].isdigit():
                    rule, _, reason = line.partition(" = ")
                    score, _, pattern = rule.partition(" ")
                    if arguments_match(pattern.split(), call.args):
                        return Rule(int(score), pattern, reason, text.split("\n")[0] == "0")
    return None


def command_matches(pattern: str, call: Call, *, strict: bool = False) -> bool:
    """The pattern starts with the program. With `strict`, doubt counts against a match."""
    program, *tokens = pattern.replace(":*", " *").split() or [""]
    if tokens[-1:] == ["*"]:
        tokens.pop()
    named = _is(program.lower(), call.program) or _is(program, "".join(call.argv[:1]))
    args = git_arguments(call).operands if call.program == "git" else call.args
    words = [token for token in tokens if token[0] not in "-~!"]
    if strict and any(arg.startswith("-") for arg in args[: len(words)]):
        return False  # what looks like the subcommand may be this option's value
    return named and arguments_match(tokens, args)


def arguments_match(tokens: Sequence[str], args: Sequence[str]) -> bool:
    """Words match the leading operands in order; options (`-f`) and `~words` match anywhere.

    `a|b` is either, `*` is a glob, `...` skips words up to a verb that only reads, and `!`
    before a token means that it must be absent.
    """
    wanted = []
    for token in tokens:
        bare = token.removeprefix("!")
        if token[0] in "-~!":
            if any(_anywhere(bare.removeprefix("~"), arg) for arg in args) == (token[0] == "!"):
                return False
        else:
            wanted.append(token)
    words = [
        (arg, before.startswith("-") and "=" not in before, before in TEXT_OPTIONS)
        for before, arg in zip(("", *args[:60]), args[:60], strict=False)
        if not arg.startswith("-")
    ]
    states = {0}  # how many of the wanted words have been matched
    for word, may_be_value, is_text in words:
        states |= {n + 1 for n in states if wanted[n : n + 1] == ["..."]}
        if len(wanted) in states:
            break
        following = set(states) if may_be_value else set()
        for n in states:
            if wanted[n] == "...":
                following |= {n} if word not in READS else set()
            elif _is(wanted[n].lower(), word.lower()) and not (is_text and wanted[n - 1] == "..."):
                following.add(n + 1)
        states = following
    return len(wanted) in states


def _is(token: str, word: str) -> bool:
    return any(
        fnmatchcase(word, choice) if "*" in choice or "?" in choice else word == choice
        for choice in token.split("|")
    )


def _anywhere(token: str, arg: str) -> bool:
    if _is(token, arg) or (
        arg.startswith("-") and not arg.endswith("=false") and _is(token, arg.partition("=")[0])
    ):
        return True
    cluster = arg[1:] if arg[:1] == "-" and arg[1:].isalpha() and len(arg) <= 6 else ""
    return any(
        len(choice) == 2 and choice[0] == "-" and choice[1] in cluster
        for choice in token.split("|")
    )
