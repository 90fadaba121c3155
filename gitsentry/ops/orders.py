"""Checking a change against the standing orders, and proposing rules for those in prose."""

import os
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.events import Edit
from gitsentry.orders import changes, judge
from gitsentry.orders.check import in_changes
from gitsentry.orders.enforce import broken_by
from gitsentry.orders.judge import Violation
from gitsentry.orders.patterns import Deadline
from gitsentry.orders.propose import Proposal, adopt, sort_orders
from gitsentry.orders.prose import Sentence
from gitsentry.orders.rule import Rule, declared
from gitsentry.project import Project

SECONDS = 60


class Report(NamedTuple):
    ok: bool  # no blocking rule is broken
    violations: list[Violation]
    passed: list[str]
    skipped: dict[str, str]  # declared rules that could not be checked in full here, and why
    proposed: list[Proposal]  # prose that could be declared; until then it is not checked
    unchecked: list[Sentence]


def check_rules(
    project: Project,
    *,
    staged: bool = False,
    everything: bool = False,
    commits: str = "",
    message: str | None = None,
    path: str = "",
    text: str | None = None,
) -> Report:
    """Check the uncommitted changes, or those staged, or every file, or a range of commits.

    With `path`, from the root, check a write of `text` there that has not happened yet.
    """
    repo, (rules, problems) = project.repo, declared(project)
    if problems:
        raise SentryError(problems[0], "Correct it in .gitsentry.toml.")
    if path or text is not None:
        if not path or staged or everything or commits or message is not None:
            raise SentryError("a proposed write is checked alone, by its path and its text")
        return _report(project, rules, *_of_write(project, rules, path, text))
    head, messages = repo.head(), [] if message is None else [message]
    if commits:
        base, _, tip = commits.replace("...", "..").partition("..")
        ends = [repo.resolve(f"{name or 'HEAD'}^{{commit}}") for name in (base, tip)]
        if not all(ends):
            raise SentryError(f"{commits!r} is not a range of commits", "Try origin/main..HEAD.")
        changed = changes.diff(repo, f"{ends[0]}...{ends[1]}")
        log = ("log", "-z", "--no-show-signature", "--no-merges", "--format=%B")
        messages += repo.text(*log, f"{ends[0]}..{ends[1]}", "--").split("\0")[:-1]
    elif staged:
        changed = changes.staged(repo)
    else:
        changed = changes.uncommitted(repo, None if everything else head.commit) if rules else []

    found, skipped = list[Violation](), dict[str, str]()
    active = []
    for rule in rules:
        if rule.at == "write" and (staged or commits or everything):
            skipped[rule.name] = "it applies to an agent's writes"
            continue
        if everything and (rule.when_changed or (rule.forbid_paths and rule.at != "commit")):
            skipped[rule.name] = "it applies to changes"
            rule = rule._replace(forbid_paths=(), when_changed=())
        if not messages and rule.checks.keys() & {"message_pattern", "forbid_message"}:
            skipped[rule.name] = "it needs a commit message"
        if rule.forbid_branches or rule.branch_pattern:
            if head.branch and changed and not (commits or everything):
                found += judge.of_branch(rule, head.branch)
            else:
                skipped[rule.name] = "it applies to a commit being made on a branch"
        found += (broken for text in messages for broken in judge.of_message(rule, text))
        active.append(rule)
    in_files, too_large = in_changes(project, active, changed, Deadline(SECONDS))
    return _report(project, rules, in_files + found, skipped | too_large)


def _of_write(
    project: Project, rules: list[Rule], path: str, text: str | None
) -> tuple[list[Violation], dict[str, str]]:
    """As the hook would judge it."""
    target = os.path.normpath(os.path.join(project.repo.root, path))
    if not (name := project.repo.relative(target)):
        raise SentryError(f"{path} is not a file in the repository")
    skipped = {}
    for rule in rules:
        if rule.at == "commit" or rule.checks.keys() - {"forbid_paths", "forbid_pattern"}:
            skipped[rule.name] = "it applies to a commit"
        elif text is None and rule.searches(name):
            skipped[rule.name] = "it needs the text"
    on_writes = [rule for rule in rules if rule.at != "commit"]
    return broken_by(project, on_writes, [Edit(target, text or "")]), skipped


def _report(
    project: Project, rules: list[Rule], found: list[Violation], skipped: dict[str, str]
) -> Report:
    unsure = skipped.keys() | {violation.rule for violation in found}
    proposed, unchecked = sort_orders(project, rules)
    return Report(
        all(violation.action != "block" for violation in found),
        [violation._replace(why=project.redact(violation.why)) for violation in found],
        [rule.name for rule in rules if rule.name not in unsure],
        skipped,
        proposed,
        unchecked,
    )


def propose(project: Project, *, write: bool = False) -> list[Proposal]:
    proposals, _ = sort_orders(project, declared(project)[0])
    if write and proposals:
        adopt(project, proposals)
    return proposals
