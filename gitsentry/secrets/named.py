"""The names of a project's secrets. They travel in the brain; their values stay on each machine."""

from collections.abc import Sequence

from gitsentry.base.text import some
from gitsentry.brain.record import Record
from gitsentry.project import Project

KIND = "secret_name"


def declared(project: Project) -> list[str]:
    """The names that any machine has set, and none has removed since."""
    if not project.store.exists:
        return []
    catalog = project.catalog
    latest = (catalog.find(kinds=[KIND], key=key, limit=1) for key in catalog.keys(KIND))
    return [found[0].key for found in latest if found and not found[0].data.get("removed")]


def declare(project: Project, name: str, *, removed: bool = False) -> None:
    text = f"The project {'no longer uses' if removed else 'uses'} the secret {name}"
    project.ledger.append(Record(KIND, text, key=name, data={"removed": removed}), clean=True)


def missing(project: Project) -> list[str]:
    return sorted(set(declared(project)) - set(project.vault.entries()))


def refusal(project: Project, names: Sequence[str]) -> str:
    """Why an agent may not run a command with these; empty if it may."""
    entries = project.vault.entries()
    closed = [name for name in names if name in entries and not entries[name].allowed]
    if not closed:
        return ""
    return (
        f"the user has not allowed agents to use {some(closed, 10)}. They can run "
        f"`git sentry secret allow {' '.join(closed)}` in a terminal of their own."
    )


def notice(project: Project) -> str:
    """Empty when this machine has a value for every name."""
    if not (names := missing(project)):
        return ""
    return f"Secrets with no value here: {some(names, 10)}. Use `git sentry secret set NAME`."
