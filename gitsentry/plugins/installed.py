"""Listing, enabling and trying out the plugins in gitsentry's environment."""

import re
from collections.abc import Mapping
from importlib.metadata import entry_points
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.events import Event, Tool
from gitsentry.brain.record import Record
from gitsentry.config.edit import set_value
from gitsentry.git.process import Git
from gitsentry.plugins import run
from gitsentry.plugins.deliver import start_from_now
from gitsentry.plugins.settings import ENABLED, MONITOR_TIMEOUT
from gitsentry.project import Project


class Plugin(NamedTuple):
    name: str
    kind: str
    package: str  # empty if it is enabled but not installed
    enabled: bool


class Trial(NamedTuple):
    kind: str
    ok: bool
    detail: str


def list_plugins(project: Project) -> list[Plugin]:
    """Reads package metadata only: no plugin is imported."""
    found = []
    for kind, group in run.GROUPS.items():
        packages = dict.fromkeys(on := run.enabled(project, kind), "")
        for point in entry_points(group=group):
            packages[point.name] = f"{point.dist.name} {point.dist.version}" if point.dist else "?"
        found += [Plugin(name, kind, package, name in on) for name, package in packages.items()]
    return sorted(found)


def enable(project: Project, name: str, options: Mapping[str, str]) -> list[str]:
    """Returns the plugin's kinds."""
    kinds = _kinds(project, name)
    if odd := [key for key in options if not re.fullmatch("[a-z][a-z0-9]*", key)]:
        raise SentryError(f"an option's name is lower-case letters and digits, unlike {odd[0]!r}")
    for key, value in options.items():
        project.repo.run("config", "--local", "--", f"sentry.plugin.{name}.{key}", value)
    if "integration" in kinds and name not in run.enabled(project, "integration"):
        start_from_now(project, name)
    entries = {*project.settings.get(ENABLED), *(f"{kind}:{name}" for kind in kinds)}
    set_value(project.settings, ENABLED, sorted(entries))
    return kinds


def disable(project: Project, name: str) -> None:
    entries = project.settings.get(ENABLED)
    if (rest := [entry for entry in entries if entry.partition(":")[2] != name]) == list(entries):
        raise SentryError(f"no plugin {name} is enabled", "`git sentry plugin list` shows them.")
    set_value(project.settings, ENABLED, rest)
    for kind in run.GROUPS:
        project.clear_fault(f"plugin {kind}:{name}")


def validate(project: Project, name: str) -> list[Trial]:
    """Load a plugin and call each of its hooks with a sample, in a scratch repository."""
    trials = []
    for kind in _kinds(project, name):
        timeout = project.settings.get(MONITOR_TIMEOUT) if kind == "monitor" else run.TIMEOUT
        with TemporaryDirectory(ignore_cleanup_errors=True) as root:
            Git(root).run("init", "-q")
            tool = Tool("shell", "Bash", command="echo hello", input={"command": "echo hello"})
            event = Event("before_tool", "claude", "sample", root, tool=tool)
            record = Record("incident", "A sample from `plugin validate`", "sample", clock.iso())
            try:
                result = run.call(project, kind, name, root, timeout, event=event, records=[record])
                trials.append(Trial(kind, True, f"returned {result!r}"))
            except SentryError as error:
                trials.append(Trial(kind, False, str(error)))
    return trials


def _kinds(project: Project, name: str) -> list[str]:
    if kinds := [p.kind for p in list_plugins(project) if p.name == name and p.package]:
        return kinds
    raise SentryError(
        f"no plugin {name} is installed", "Install its package into gitsentry's own environment."
    )
