"""Judging what an agent is about to write."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from gitsentry.base.errors import NotARepository, SentryError
from gitsentry.base.events import Edit
from gitsentry.config.settings import POLICY_FILE, look_up, parse_toml
from gitsentry.detect.content import ALLOW_COMMENT, Read, Secret, secrets_in
from gitsentry.detect.redaction import MARK, redact
from gitsentry.git.repo import Repo
from gitsentry.project import Project
from gitsentry.secrets.findings import ALLOW_FILE, Finding, Policy, blocking
from gitsentry.secrets.verdict import REMEDY, Objection, listing

_LARGEST_CONTEXT = 8 << 20  # in a larger file, the new text is judged by itself
_SCRIPTS = (
    r"\b(?:g?sed|g?awk|perl|python[\d.]*|node|ruby|php|ed|ex|patch|git apply|sd|\w+-Content)\b"
)
_SETTINGS = r"(?i)GITSENTRY_SECRETS_|sentry\.secrets\.(?:ignore|rules|redact)"
_BY_NAME = (
    "The user can store it with `git sentry secret set NAME --allow`, and "
    "`git sentry secret run NAME -- COMMAND` then gives a command the variable NAME."
)


class Judgement(NamedTuple):
    objections: list[Objection]
    passed: list[Finding]  # let through by an override that was there before


def judge_edits(project: Project, edits: Iterable[Edit]) -> Judgement:
    """An edit whose `old` is empty adds to the file."""
    by_file: dict[str, list[Edit]] = {}
    for edit in edits:
        if not edit.deletes:
            by_file.setdefault(os.path.realpath(edit.path), []).append(edit)
    policy, result = Policy(project), Judgement([], [])
    for location, changes in by_file.items():
        name = project.repo.relative(location) or os.path.basename(location)
        before = _read(location)
        after = _applied(before, changes)
        result.objections.extend(_overrides(name, changes, before, after))
        if any(MARK in change.new + (change.old or "") for change in changes):
            result.objections.extend(_written_back(project, name, changes, before, after))
        if any(change.new for change in changes) and (found := _secrets(policy, name, after)):
            _judge_secrets(policy, location, name, found, _secrets(policy, name, before), result)
    return result


def judge_command(command: str, edits: Iterable[Edit]) -> list[Objection]:
    """A script can put text anywhere, so one that so much as names an override is asked about."""
    for edit in edits:
        if edit.old is None and edit.new.strip():  # judged already, as the whole of a file
            command = command.replace(edit.new.strip(), "")
    comment = re.search(ALLOW_COMMENT.decode() + "|nextline", command)
    scripted = re.search(_SCRIPTS, command)
    excused = comment and any(s.commented for s in secrets_in(_reader(command), ""))
    named = scripted and (comment or ALLOW_FILE in command)
    if excused or named or re.search(_SETTINGS, command):
        return [Objection("ask", "gitsentry: this may let a secret pass, so the user decides.")]
    if scripted and re.search(rf"{re.escape(MARK)}[\w.-]+\]", command):
        reason = f"gitsentry: this may write {MARK}…] over the real value that it stands for."
        return [Objection("ask", reason)]
    return []


def _judge_secrets(
    policy: Policy, location: str, name: str, now: list[Secret], old: list[Secret], into: Judgement
) -> None:
    held = {secret.value for secret in old}
    excused = {secret.value for secret in old if secret.commented}
    new = [s for s in now if s.value not in (excused if s.commented else held)]
    if not new or not _can_be_committed(location):
        return
    findings = policy.judge(new, name)
    into.passed.extend(f for f in findings if f.allowed in ("fingerprint", "path"))
    if blocked := blocking(findings):
        lines = (
            f"gitsentry: this would write a secret into {name}, which git does not ignore.",
            *listing(blocked, 5),
            f"{REMEDY} {_BY_NAME}",
            "If it is no secret, the user can run `git sentry allow FINGERPRINT`.",
        )
        into.objections.append(Objection("deny", "\n".join(lines), tuple(blocked)))
    elif commented := [finding for finding in findings if finding.allowed == "comment"]:
        head = "gitsentry: this adds an allow comment to a secret, which is the user's decision."
        reason = "\n".join((head, *listing(commented, 5)))
        into.objections.append(Objection("ask", reason, tuple(commented)))


def _overrides(name: str, changes: list[Edit], before: str, after: str) -> list[Objection]:
    file = name.rpartition("/")[2].lower()
    if file == ALLOW_FILE or (file == POLICY_FILE and _secret_policy_differs(before, after)):
        reason = f"gitsentry: {name} decides which secrets may be committed, so the user decides."
        return [Objection("ask", reason)]
    return []


def _secret_policy_differs(before: str, after: str) -> bool:
    try:
        return look_up(parse_toml(before), "secrets") != look_up(parse_toml(after), "secrets")
    except SentryError:
        return "secrets" in after.lower()


def _written_back(
    project: Project, name: str, changes: list[Edit], before: str, after: str
) -> list[Objection]:
    """The model has seen marks where the file holds secrets."""
    misquoted = any(c.old and MARK in c.old and c.old not in before for c in changes)
    added = after.count(MARK) > before.count(MARK)
    # As the model may have seen it: through a file tool, or in a command's output.
    rules = project.secret_rules(look_again=True)
    hidden = any(redact(before, hint, rules) != before for hint in (name, ""))
    if not hidden or not (added or misquoted):
        return []
    reason = (
        f"gitsentry: {MARK}…] stands for a real value in {name} that was hidden from you, and "
        "this change would lose it. Change only the lines around it, with an edit that leaves "
        "the value out, or ask the user."
    )
    return [Objection("deny", reason)]


def _applied(text: str, changes: list[Edit]) -> str:
    for change in changes:
        if change.old is None:
            text = change.new
        elif change.old and change.old in text:
            text = text.replace(change.old, change.new)
        else:
            text += ("\n" if text and not text.endswith("\n") else "") + change.new
    return text


def _read(location: str) -> str:
    with suppress(OSError):
        if os.path.isfile(location) and os.path.getsize(location) <= _LARGEST_CONTEXT:
            with open(location, encoding="utf-8-sig", errors="replace") as file:
                return file.read()
    return ""


def _secrets(policy: Policy, name: str, text: str) -> list[Secret]:
    return list(secrets_in(_reader(text), name, policy.rules))


def _reader(text: str) -> Read:
    return BytesIO(text.encode(errors="replace")).read


def _can_be_committed(location: str) -> bool:
    try:
        repo = Repo.discover(os.path.dirname(location))
    except NotARepository:
        return False
    name = repo.relative(location)
    return bool(name) and ".git" not in str(name).split("/") and not repo.ignored([str(name)])
