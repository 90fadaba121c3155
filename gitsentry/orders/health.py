from collections.abc import Iterator

from gitsentry.base.checks import Check
from gitsentry.base.text import plural
from gitsentry.orders.rule import declared
from gitsentry.orders.settings import RULES
from gitsentry.project import Project


def check(project: Project) -> Iterator[Check]:
    if project.settings.get(RULES):
        rules, problems = declared(project)
        for problem in problems:
            yield Check("rules", "fail", problem, "Correct it in .gitsentry.toml.")
        if not problems:
            yield Check("rules", "ok", plural(len(rules), "declared rule"))
