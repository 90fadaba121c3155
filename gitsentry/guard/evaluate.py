"""Running example commands against the active policy."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.config.settings import parse_toml
from gitsentry.guard.effects.effect import ACTIONS
from gitsentry.guard.effects.packs import examples
from gitsentry.guard.risk import Risk, command_risk
from gitsentry.project import Project

CASES_FILE = ".gitsentry-cases.toml"
EXPECTATIONS = ("destructive", "harmless", *ACTIONS)


class Case(NamedTuple):
    command: str
    expect: str
    source: str
    agent: str = ""


class Miss(NamedTuple):
    command: str
    expect: str
    source: str
    got: Risk


class Evaluation(NamedTuple):
    cases: int
    passed: int
    misses: list[Miss]


def evaluate(project: Project, files: Sequence[str] = (), *, built_in: bool = True) -> Evaluation:
    """Judge each case; nothing is run. By default, the project's own cases file is read too."""
    own = os.path.join(project.repo.root, CASES_FILE)
    cases = [case for path in files or filter(os.path.isfile, [own]) for case in read_cases(path)]
    for pack, command, destructive in examples() if built_in else ():
        cases.append(Case(command, "destructive" if destructive else "harmless", f"pack {pack}"))
    if not cases:
        raise SentryError("there are no cases", f"Write some in {CASES_FILE}.")
    judged = ((case, command_risk(project, case.command, agent=case.agent)) for case in cases)
    misses = [Miss(*case[:3], risk) for case, risk in judged if not _meets(case.expect, risk)]
    return Evaluation(len(cases), len(cases) - len(misses), misses)


def _meets(expect: str, risk: Risk) -> bool:
    if expect == "harmless":
        return not risk.destructive and risk.action in ("allow", "save")
    return risk.destructive if expect == "destructive" else risk.action == expect


def read_cases(path: str) -> Iterator[Case]:
    name = os.path.basename(path)
    entries = parse_toml(disk.read_text(path), name).get("case")
    if not isinstance(entries, list):
        raise SentryError(f"{name} holds no cases", "Start each one with a [[case]] line.")
    for number, entry in enumerate(entries, 1):
        fields = (
            {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
        )
        command, expect = fields.get("command"), str(fields.get("expect")).strip().lower()
        if not isinstance(command, str) or expect not in EXPECTATIONS:
            raise SentryError(
                f"case {number} of {name} needs a `command` and an `expect`",
                f"Expect one of {', '.join(EXPECTATIONS)}.",
            )
        yield Case(command, expect, f"{name}, case {number}", str(fields.get("agent", "")))
