"""What a request needs, and the skill packages that it is drawn from."""

from typing import Any

from gitsentry.guard.permissions import may_read
from gitsentry.project import Project
from gitsentry.routing import packages
from gitsentry.routing.briefing import briefing as briefing
from gitsentry.routing.code_lines import code_items
from gitsentry.routing.library import listing as listing
from gitsentry.routing.packages import Package
from gitsentry.routing.route import Route
from gitsentry.routing.route import route as route_with


def route(
    project: Project,
    text: str,
    max_tokens: int | None = None,
    *,
    code: bool = True,
    wait: bool = True,
    **options: Any,
) -> Route:
    """With `code`, the code map adds its pointers. The options are those of `routing.route`."""
    pointers = code_items(project, text, may_read(project), wait=wait) if code else []
    return route_with(project, text, max_tokens, pointers=pointers, wait=wait, **options)


def add_package(project: Project, source: str, ref: str = "", name: str = "") -> Package:
    package = packages.add(project, source, ref=ref, name=name)
    if not project.is_global:
        project.maintain_soon()
    return package


def update_packages(project: Project, name: str, ref: str | None) -> list[tuple[Package, bool]]:
    """One package, or all of this brain's; each with whether its pin moved."""
    scope = "global" if project.is_global else "project"
    before = {p.name: p.commit for p in packages.installed(project) if p.scope == scope}
    updated = [packages.update(project, each, ref=ref) for each in ([name] if name else before)]
    return [(package, package.commit != before[package.name]) for package in updated]
