"""Judging what an agent's call does with named secrets, and with files that hold secrets."""

import os
from collections.abc import Iterable, Iterator

from gitsentry.base.text import some
from gitsentry.project import Project
from gitsentry.secrets import named
from gitsentry.secrets.prompts import in_files
from gitsentry.secrets.verdict import Objection
from gitsentry.shell.call import UNKNOWN, Call
from gitsentry.shell.wrappers import sentry_words

_PRINTERS = (
    *("cat", "head", "tail", "less", "more", "bat", "nl", "tac", "sort", "cut", "grep", "rg"),
    *("sed", "awk", "jq", "yq", "diff", "strings", "base64", "xxd", "od", "type", "get-content"),
)
_SILENT = {"sed": ("-i", "-i.bak"), "grep": ("-q", "-c", "-l"), "rg": ("-q", "-c", "-l")}


def judge_names(project: Project, calls: Iterable[Call]) -> Iterator[Objection]:
    """The command checks too, but only by variables that a call could unset."""
    for call in calls:
        words = sentry_words(call)
        own = words[: words.index("--")] if "--" in words else words
        if own[:1] != ["secret"] or not own[1:] or {"-h", "--help", "--revoke"} & set(own):
            continue
        verb, names = own[1], [word for word in own[2:] if not word.startswith("-")]
        stored = [name for name in names if name in project.vault.entries()]
        if verb == "allow" or "--allow" in own:
            reason = "only the user can allow a secret, in a terminal of their own."
            yield Objection("deny", f"gitsentry: {reason}")
        elif verb == "run" and (reason := named.refusal(project, names)):
            yield Objection("deny", f"gitsentry: {reason}")
        elif UNKNOWN in "".join(own):
            yield Objection("ask", "gitsentry: which secret this uses is known only when it runs.")
        elif verb in ("set", "remove") and stored:
            yield Objection("ask", f"gitsentry: this destroys the stored value of {some(stored)}.")


def judge_reading(project: Project, paths: Iterable[str], host: str) -> Iterator[Objection]:
    """For a call whose output the model may see as it is."""
    files = [path for path in paths if os.path.isfile(path)]
    exposed = in_files(project, files, project.secret_rules(look_again=True)) if files else ()
    if not (places := list(dict.fromkeys(each.place for each in exposed))):
        return
    reason = f"gitsentry: this may show the model a secret in {some(places)}."
    if host == "codex":
        remedy = "Read it in a call of its own, which is redacted, or source it without printing."
        yield Objection("deny", f"{reason} {remedy}")
    else:
        yield Objection("ask", f"{reason} This host cannot hide it.")


def printed_files(calls: Iterable[Call]) -> Iterator[str]:
    for call in calls:
        kept = any(operator in (">", ">>") for operator, _ in call.redirects)
        silent = not set(call.args).isdisjoint(_SILENT.get(call.program, ()))
        if call.program in _PRINTERS and not (call.remote or kept or silent):
            given = (*call.args, *(file for operator, file in call.redirects if operator == "<"))
            yield from filter(os.path.isfile, map(call.path, given))
