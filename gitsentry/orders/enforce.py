"""Declared rules in hooks: before an agent writes, and before anyone commits."""

import os
import time
from collections.abc import Sequence

from gitsentry.base import disk
from gitsentry.base.events import Answer, Edit, Tool
from gitsentry.base.text import one_line
from gitsentry.brain.record import Record
from gitsentry.config.settings import POLICY_FILE, look_up
from gitsentry.git.repo import Repo
from gitsentry.orders import changes, judge
from gitsentry.orders.check import in_changes, searching
from gitsentry.orders.judge import Violation
from gitsentry.orders.patterns import Deadline
from gitsentry.orders.rule import Rule, declared, read_rules
from gitsentry.orders.settings import SKIP
from gitsentry.orders.shell import edits_of
from gitsentry.project import Project

WRITE_SECONDS, COMMIT_SECONDS = 3, 20
MOST_SHOWN = 8


def in_edits(project: Project, edits: Sequence[Edit]) -> list[Violation]:
    found = broken_by(project, [rule for rule in _rules(project) if rule.at != "commit"], edits)
    mends = all(project.repo.relative(edit.path) == POLICY_FILE for edit in edits)
    return found if mends else found + _unreadable(project, "commit")


def broken_by(project: Project, rules: Sequence[Rule], edits: Sequence[Edit]) -> list[Violation]:
    found, deadline = list[Violation](), Deadline(WRITE_SECONDS)
    for edit in edits:
        real = edit.path if edit.deletes else os.path.realpath(edit.path)
        names = {project.repo.relative(edit.path), project.repo.relative(real)}
        for path in sorted(filter(None, names)):
            for rule in rules:
                found += judge.of_paths(rule, [path], deadline)
            if edit.new and (patterned := searching(rules, path, deadline)):
                old = (changes.on_disk(real) or b"").replace(b"\r\n", b"\n")
                for rule in patterned:
                    found += judge.of_text(rule, path, old, _edited(old, edit), deadline)
    return found


def in_commit(project: Project) -> list[Violation]:
    repo, rules = project.repo, [rule for rule in _rules(project) if rule.at != "write"]
    amended = _amended(repo) if any(rule.when_changed for rule in rules) else []
    staged, deadline = changes.staged(repo), Deadline(COMMIT_SECONDS)
    found, too_large = in_changes(project, rules, staged, deadline, amended)
    found += (
        Violation(name, f"not checked: {why}", action="warn") for name, why in too_large.items()
    )
    if branch := repo.head().branch:
        found += (broken for rule in rules for broken in judge.of_branch(rule, branch))
    return found + _unreadable(project, "write")


def in_message(project: Project, file: str) -> list[Violation]:
    rules = [rule for rule in _rules(project) if rule.message_pattern or rule.forbid_message]
    text = disk.read_bytes(file) if rules else b""
    if text and os.environ.get("GIT_EDITOR") != ":":  # git strips comments only after editing
        above_the_diff = text.partition(b" ------------------------ >8 ---")[0]
        text = project.repo.run("stripspace", "--strip-comments", input=above_the_diff)
    message = text.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return [broken for rule in rules for broken in judge.of_message(rule, message)]


def act_on(project: Project, found: list[Violation], session: str, answer: Answer) -> None:
    """Refuse or warn, and keep a record of every block and override."""
    if not found:
        return
    skip = project.settings.get(SKIP)
    groups: dict[str, list[Violation]] = {}
    for violation in dict.fromkeys(found):
        overridden = violation.action == "block" and violation.rule in skip
        groups.setdefault("override" if overridden else violation.action, []).append(violation)
    for kind, violations in groups.items():
        lines = [
            one_line(project.redact(str(violation)), 400) for violation in violations[:MOST_SHOWN]
        ]
        if len(violations) > MOST_SHOWN:
            lines.append(f"and {len(violations) - MOST_SHOWN} more: `git sentry rules check`")
        text = "gitsentry: against this repository's rules:\n  " + "\n  ".join(lines)
        (answer.deny if kind == "block" else answer.tell_both)(text)
        if kind != "warn":
            files = tuple(dict.fromkeys(v.path for v in violations if v.path))[:50]
            data = {"by": "rules", "rules": sorted({v.rule for v in violations})}
            project.ledger.append(
                Record(kind, "; ".join(lines), session=session, files=files, data=data)
            )


def _rules(project: Project) -> list[Rule]:
    rules, problems = declared(project)
    project.settings.problems += problems
    return rules


def _unreadable(project: Project, exempt: str) -> list[Violation]:
    """A blocking rule that cannot be read may forbid anything, unless it is only `at` `exempt`."""
    return [
        Violation(POLICY_FILE, f"{problem}. Writes and commits wait until it is mended")
        for problem, table in read_rules(project)[1].items()
        if look_up(dict(table), "action") != "warn" and look_up(dict(table), "at") != exempt
    ]


def _edited(old: bytes, edit: Edit) -> bytes:
    new = edit.new.encode("utf-8", "replace")
    if edit.old is None:
        return new
    replaced = edit.old.encode("utf-8", "replace")
    if replaced and replaced in old:
        return old.replace(replaced, new, 1)
    return (old.removesuffix(b"\n") + b"\n" if old else b"") + new


def _amended(repo: Repo) -> list[str]:
    """The paths of the commit being amended. Git's only sign of that is the author date it kept."""
    seconds = os.environ.get("GIT_AUTHOR_DATE", "").lstrip("@").partition(" ")[0]
    if not seconds.isdigit() or time.time() - int(seconds) < 3 or not repo.resolve("HEAD^"):
        return []
    same = repo.text("log", "-1", "--no-show-signature", "--format=%at") == seconds
    return changes.paths_of(changes.diff(repo, "HEAD^", "HEAD")) if same else []


def in_tool_call(project: Project, tool: Tool, cwd: str) -> list[Violation]:
    edits = edits_of(project.repo, tool, cwd) if tool.kind == "shell" else list(tool.edits)
    return in_edits(project, edits) if edits else []
