"""A declared rule, and reading it from `.gitsentry.toml`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.patterns import matches, parsed
from gitsentry.config.setting import choice, string, strings
from gitsentry.config.tables import Table, fields
from gitsentry.orders import patterns
from gitsentry.orders.settings import RULES
from gitsentry.project import Project

MAX_PATTERN = 1000
MAX_GLOBS = 2000  # in all rules together: each takes time to compile


class Rule(NamedTuple):
    name: str = ""
    why: str = ""
    action: str = "block"
    at: str = "always"  # or only at an agent's "write", or only at "commit"
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    forbid_paths: tuple[str, ...] = ()
    forbid_pattern: str = ""
    when_changed: tuple[str, ...] = ()
    also_change: tuple[str, ...] = ()
    forbid_branches: tuple[str, ...] = ()
    branch_pattern: str = ""
    message_pattern: str = ""
    forbid_message: str = ""

    @property
    def checks(self) -> dict[str, Any]:
        return {name: value for name in _CHECKS if (value := getattr(self, name))}

    def as_json(self) -> dict[str, Any]:
        """Its table in `.gitsentry.toml`."""
        defaults = self._field_defaults
        return {name: value for name, value in self._asdict().items() if value != defaults[name]}

    def searches(self, path: str) -> bool:
        """Whether `forbid_pattern` applies to this file."""
        return (
            bool(self.forbid_pattern)
            and (not self.paths or matches(self.paths, path))
            and not matches(self.exclude, path)
        )


_CHECKS = Rule._fields[Rule._fields.index("forbid_paths") :]


def declared(project: Project) -> tuple[list[Rule], list[str]]:
    """The rules that can be used, and what is wrong with the others."""
    rules, problems = read_rules(project)
    return rules, list(problems)


def read_rules(project: Project) -> tuple[list[Rule], dict[str, Table]]:
    """As `declared`, with the table that each problem is about."""
    rules, problems, globs = [], {}, 0
    for number, table in enumerate(project.settings.get(RULES), 1):
        globs += sum(str(value).count(",") + 1 for value in table.values())
        try:
            if globs > MAX_GLOBS:
                raise ValueError(f"the rules hold more than the limit of {MAX_GLOBS:,} entries")
            rules.append(parse(table, f"rule-{number}"))
        except ValueError as error:
            problems[f"[[rules]] number {number} is not in force: {error}"] = table
    return rules, problems


def parse(table: Table, default_name: str) -> Rule:
    rule = Rule(**fields(table, _PARSERS))
    if not rule.checks:
        raise ValueError(f"it needs one of {', '.join(_CHECKS)}")
    if bool(rule.when_changed) != bool(rule.also_change):
        raise ValueError("when_changed and also_change go together")
    if rule.paths and not rule.forbid_pattern:
        raise ValueError("paths only narrows forbid_pattern; forbid_paths protects files")
    if rule.at == "write" and rule.checks.keys() - {"forbid_paths", "forbid_pattern"}:
        raise ValueError('only forbid_paths and forbid_pattern can be checked at = "write"')
    return rule._replace(name=rule.name or default_name)


def _pattern(value: object) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= MAX_PATTERN:
        raise ValueError(f"a regular expression of 1 to {MAX_PATTERN:,} characters")
    if "\u00a0" in value:
        raise ValueError(r"free of no-break spaces: type a plain one, or \xA0 if it is meant")
    if "\b" in value:
        raise ValueError(r"in 'single quotes': between double ones, \b is a backspace")
    patterns.compiled(f"(?m){value}")
    return value


def _globs(value: object) -> tuple[str, ...]:
    globs = strings([value] if isinstance(value, str) and "{" in value else value)
    for glob in globs:
        if len(glob) > MAX_PATTERN:
            raise ValueError(f"a list of globs of at most {MAX_PATTERN:,} characters")
        if glob.startswith("!") or ".." in glob.replace("\\", "/").split("/"):
            raise ValueError(f"inside the repository, with exceptions in `exclude`, not {glob!r}")
        try:
            parsed(glob)
        except SentryError:
            raise ValueError(f"a list of globs such as src/**/*.py, not {glob[:60]!r}") from None
    return globs


_PARSERS: dict[str, Callable[[object], Any]] = {
    name: _globs if default == () else _pattern for name, default in Rule._field_defaults.items()
} | {
    "name": string,
    "why": string,
    "action": choice("block", "warn"),
    "at": choice("always", "write", "commit"),
}
