"""Holding changed files to the declared rules."""

from collections.abc import Sequence

from gitsentry.config.settings import POLICY_FILE
from gitsentry.orders import changes, documents, judge
from gitsentry.orders.changes import Changed
from gitsentry.orders.judge import Violation
from gitsentry.orders.patterns import Deadline
from gitsentry.orders.rule import Rule
from gitsentry.project import Project


def in_changes(
    project: Project,
    rules: Sequence[Rule],
    changed: Sequence[Changed],
    deadline: Deadline,
    amended: Sequence[str] = (),
) -> tuple[list[Violation], dict[str, str]]:
    """What is broken, and the rules that met a file too large to read."""
    paths = changes.paths_of(changed)
    present = [change.path for change in changed if change.old or change.new != ""]
    kept = [change.path for change in changed if change.new != "" or not change.old]
    found, too_large = list[Violation](), {}
    for rule in rules:
        # A file that may not be committed may still be taken out of the repository.
        found += judge.of_paths(rule, kept if rule.at == "commit" else paths, deadline)
        found += judge.of_companions(rule, [*paths, *amended], deadline)
    searched = {path: searching(rules, path, deadline) for path in present}
    for path, old, new in changes.texts(project.repo, [c for c in changed if searched.get(c.path)]):
        for rule in searched[path]:
            if new is None:
                too_large[rule.name] = f"{path} is larger than {changes.MAX_FILE >> 20} MB"
            elif b"\0" not in new[:8000]:
                found += judge.of_text(rule, path, old, new, deadline)
    return found, too_large


def searching(rules: Sequence[Rule], path: str, deadline: Deadline) -> list[Rule]:
    """The pattern rules that apply to a file. A file that states rules has to quote them."""
    deadline.check()
    if path == POLICY_FILE or documents.is_instruction_file(path):
        return []
    return [rule for rule in rules if rule.searches(path)]
