"""Secrets that are used by name, so that nobody has to see their values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.base.errors import Refused, SentryError
from gitsentry.base.text import some
from gitsentry.brain.record import Record
from gitsentry.detect.exact import SHORTEST, parts_of
from gitsentry.detect.source import Known
from gitsentry.project import Project, run_by_agent
from gitsentry.project.vault import Entry
from gitsentry.secrets import masked_run, named

LARGEST = 32_000  # bytes; Windows allows a variable no more
MOST = 200


class Named(NamedTuple):
    name: str
    missing: bool  # another machine has a value, and this one has none
    place: str = ""  # keychain or file
    allowed: bool = False  # an agent may run commands with it


def set_secret(project: Project, name: str, value: bytes, *, allow: bool = False) -> Named:
    """`value` as it was piped in: a BOM and the last line end are not part of it."""
    check_name(project, name)
    if allow:
        _require_person()
    entry = project.vault.store(name, _text_of(value))
    if name not in named.declared(project):
        named.declare(project, name)
    return allow_secret(project, name) if allow else _described(name, entry)


def check_name(project: Project, name: str) -> None:
    """No error quotes a bad name, which may be the value by mistake."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name) or project.redact(name) != name:
        raise SentryError(
            "a secret's name is that of an environment variable, such as DEPLOY_TOKEN",
            "The value goes on stdin, never in an argument.",
        )
    if len(project.vault.entries().keys() - {name}) >= MOST:
        raise SentryError(f"a project can have at most {MOST} named secrets", "Remove one.")


def list_secrets(project: Project) -> list[Named]:
    entries = project.vault.entries()
    names = sorted({*entries, *named.declared(project)})
    return [_described(name, entries.get(name)) for name in names]


def remove_secret(project: Project, name: str) -> None:
    """Its value goes from this machine, and other machines stop asking for it."""
    held, declared = project.vault.remove(name), name in named.declared(project)
    if not held and not declared:
        raise SentryError(f"no secret is named {name}", "`git sentry secret list` shows them.")
    if declared:
        named.declare(project, name, removed=True)


def allow_secret(project: Project, name: str, *, allowed: bool = True) -> Named:
    if allowed:
        _require_person()
    entry = _entries(project, [name])[name]
    project.vault.allow(name, allowed)
    if allowed and not entry.allowed:
        text = f"Agents on one machine may run commands with the secret {name}"
        project.ledger.append(Record("override", text, tags=("secret",)))
    return _described(name, entry._replace(allowed=allowed))


def run_with(project: Project, names: Sequence[str], command: Sequence[str]) -> int:
    """The command's exit status; minus the signal's number if one ended it."""
    entries = _entries(project, names)
    if run_by_agent() and (reason := named.refusal(project, names)):
        raise Refused(reason)
    variables = {name: project.vault.value(name, entry) for name, entry in entries.items()}
    known = [Known(n, part) for n, value in variables.items() for part in (value, *parts_of(value))]
    return masked_run.run(command, variables, known)


def _entries(project: Project, names: Sequence[str]) -> dict[str, Entry]:
    entries = project.vault.entries()
    if absent := [name for name in names if name not in entries]:
        remedy = f"`git sentry secret set {absent[0]}` stores one."
        raise SentryError(f"this machine has no value for {some(absent, 10)}", remedy)
    return {name: entries[name] for name in names}


def _described(name: str, entry: Entry | None) -> Named:
    return Named(name, False, entry.place, entry.allowed) if entry else Named(name, True)


def _require_person() -> None:
    if run_by_agent():
        raise Refused("an agent cannot allow a secret", "Run this in a terminal of your own.")


def _text_of(value: bytes) -> str:
    if len(value) > LARGEST:
        raise SentryError(f"the value is larger than the limit of {LARGEST:,} bytes")
    try:
        text = value.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise SentryError("the value is not UTF-8 text", "Encode a binary key in base64 first.")
    if len(text.strip()) < SHORTEST:
        cause = f"a value of under {SHORTEST} characters cannot be masked"
        raise SentryError(cause if text else "the value is empty", "Give it on stdin.")
    return text
