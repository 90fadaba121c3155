"""Calling plugins.

Each call is a process of its own, so a plugin that hangs, exits or prints cannot take a hook's
refusal with it.
"""

import json
import subprocess
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.scrub import scrub
from gitsentry.base.text import one_line
from gitsentry.config.settings import canonical
from gitsentry.git.process import clean_environment
from gitsentry.plugins.settings import ENABLED
from gitsentry.project import Project
from gitsentry.project.background import PYTHON

GROUPS = {kind: f"gitsentry.{kind}s" for kind in ("monitor", "auditor", "panel", "integration")}
TIMEOUT = 120.0


class Outcome(NamedTuple):
    name: str
    result: Any
    error: str = ""


def enabled(project: Project, kind: str) -> list[str]:
    entries = (entry.partition(":") for entry in project.settings.get(ENABLED))
    return [name for their_kind, _, name in entries if their_kind == kind]


def options(project: Project, name: str) -> dict[str, str]:
    prefix = canonical(f"plugin.{name}.")
    settings = project.settings.git_config.items()
    return {key.removeprefix(prefix): value for key, value in settings if key.startswith(prefix)}


def call(
    project: Project, kind: str, name: str, root: str, timeout: float, **arguments: object
) -> Any:
    """Raises SentryError with what went wrong. Secrets in the reply are redacted."""
    request = {"kind": kind, "name": name, "context": [root, options(project, name)], **arguments}
    try:
        done = subprocess.run(
            [*PYTHON, "-m", "gitsentry.plugins.worker"],
            input=json.dumps(request).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=root,
            env=clean_environment(),
            timeout=timeout,
        )
        reply = json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        raise SentryError(f"it did not answer within {timeout:g} s") from None
    except ValueError:
        raise SentryError(f"it ended with status {done.returncode} and no answer") from None
    if "error" in reply:
        raise SentryError(one_line(project.redact(reply["error"]), 300))
    return scrub(reply["result"], project.redact)


def call_one(
    project: Project, kind: str, name: str, timeout: float = TIMEOUT, **arguments: object
) -> Outcome:
    """A failure is returned, and kept as a fault until the plugin next works."""
    source = f"plugin {kind}:{name}"
    try:
        result = call(project, kind, name, project.repo.root, timeout, **arguments)
    except SentryError as error:
        project.report_fault(source, str(error))
        return Outcome(name, None, str(error))
    project.clear_fault(source)
    return Outcome(name, result)


def call_all(
    project: Project, kind: str, timeout: float = TIMEOUT, **arguments: object
) -> Iterator[Outcome]:
    for name in enabled(project, kind):
        yield call_one(project, kind, name, timeout, **arguments)
