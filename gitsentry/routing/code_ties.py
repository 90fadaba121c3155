"""What memory and rules add to the code map: past work on a task, and what binds a file."""

from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.base.patterns import matches
from gitsentry.base.text import one_line
from gitsentry.brain.kinds import AUDIT_KINDS
from gitsentry.memory.facts import must_apply
from gitsentry.memory.incidents import on_files
from gitsentry.memory.recall import search
from gitsentry.memory.renames import present_name
from gitsentry.memory.terms import conditions
from gitsentry.orders.rule import declared
from gitsentry.project import Project
from gitsentry.routing.guides import rules_for
from gitsentry.routing.library import Library

_QUERY_CHARS = 200
_MOST = 3  # of a file's incidents, and of its rules
_UNLIKE, _ALIKE = 0.35, 0.7  # similarities
_WIDTH = 200


class Ties(NamedTuple):
    incidents: list[str]
    rules: list[str]


def past_work(project: Project, text: str) -> dict[str, float]:
    """Path -> from 0 to 1, how like `text` the sessions and notes about that file are."""
    counts = project.catalog.counts() if project.store.exists else {}
    # The code map reads commits from git, and a handoff lists all that a session touched.
    kinds = [kind for kind in counts if kind not in (*AUDIT_KINDS, "commit", "handoff")]
    found: dict[str, float] = {}
    query = text.strip()[:_QUERY_CHARS]
    for hit in search(project, query, kinds=kinds, wait=False).hits if kinds else ():
        by_meaning = ((hit.similarity or 0) - _UNLIKE) / (_ALIKE - _UNLIKE)
        likeness = min(1, max(by_meaning, 2 * hit.coverage - 1))
        files = hit.record.files if hit.source == "project" and likeness > 0 else ()
        for name in files:
            path = present_name(project, name, hit.time)
            found[path] = max(found.get(path, 0), likeness / len(files) ** 0.25)
    return found


def ties(project: Project, paths: Sequence[str]) -> dict[str, Ties]:
    """The incidents on each path, and the rules and must-apply facts that single it out."""
    troubled = bool(on_files(project, paths))
    bound = any(conditions(fact).paths for fact in must_apply(project, paths))
    rules, library = declared(project)[0], Library(project)
    guided = not library.absent and bool(rules_for(library, paths))
    found = {}
    for path in paths:
        incidents = [record.text for record in on_files(project, [path])] if troubled else []
        facts = must_apply(project, [path]) if bound else []
        binding = [fact.text for fact in facts if conditions(fact).paths]
        binding += [
            f"{rule.name}: {rule.why}" if rule.why else rule.name
            for rule in rules
            if matches((*rule.paths, *rule.forbid_paths, *rule.when_changed), path)
            and not matches(rule.exclude, path)
        ]
        binding += [guide.name for guide in rules_for(library, [path])] if guided else []
        found[path] = Ties(_short(project, incidents), _short(project, binding))
    return found


def _short(project: Project, texts: list[str]) -> list[str]:
    return [one_line(project.redact(text), _WIDTH) for text in texts[:_MOST]]
