"""What a hook asks of an agent: said once, repeated once if ignored, and the outcome recorded."""

from typing import Any

from gitsentry.base.state import State
from gitsentry.brain.record import Record
from gitsentry.config.general import STANDING_ORDERS
from gitsentry.project import Project

PATIENCE = 5  # tool calls or prompts that may pass before a directive counts as ignored


def issue(project: Project, session: str, name: str, text: str, *, track: bool = True) -> bool:
    """True the first time `name` comes up in a session: the caller then says `text`.

    With `track`, the directive stays open until `fulfil`. `text` must hold no secret.
    """
    state = _state(project, session)
    if name in state.read():
        return False
    tracked = track and project.level >= STANDING_ORDERS
    with state.edit() as directives:
        if name in directives:
            return False
        directives[name] = {"text": text, "open": tracked, "waited": 0}
    return True


def fulfil(project: Project, session: str, name: str) -> None:
    """The agent did what was asked. Costs one small read when nothing was."""
    _settle(project, session, name, "followed", forget=False)


def withdraw(project: Project, session: str, name: str) -> None:
    """The cause is gone, so `name` may be issued again."""
    _settle(project, session, name, "withdrawn", forget=True)


def reminders(project: Project, session: str) -> list[str]:
    """Count one step of the agent's. Returns the directives to repeat now."""
    state = _state(project, session)
    if not any(entry["open"] for entry in state.read().values()):
        return []
    due = []
    with state.edit() as directives:
        for name, entry in directives.items():
            if entry["open"]:
                entry["waited"] += 1
                if entry["waited"] == PATIENCE:
                    due.append(f"Still open, and not repeated after this: {entry['text']}")
                elif entry["waited"] >= 2 * PATIENCE:
                    _record(project, session, name, entry, "ignored")
    return due


def end_session(project: Project, session: str) -> None:
    for name, entry in _state(project, session).read().items():
        if entry["open"]:
            outcome = "ignored" if entry["waited"] >= PATIENCE else "unanswered"
            _settle(project, session, name, outcome, forget=False)


def _settle(project: Project, session: str, name: str, outcome: str, *, forget: bool) -> None:
    state = _state(project, session)
    known = state.read().get(name)
    if known and (known["open"] or forget):
        with state.edit() as directives:
            entry = directives.pop(name, None) if forget else directives.get(name)
            if entry and entry["open"]:
                _record(project, session, name, entry, outcome)


def _record(project: Project, session: str, name: str, entry: dict[str, Any], outcome: str) -> None:
    entry["open"] = False
    data = {"outcome": outcome, "repeated": entry["waited"] >= PATIENCE}
    text = f"{outcome.capitalize()}: {entry['text']}"
    project.ledger.append(Record("directive", text, session=session, key=name, data=data))


def _state(project: Project, session: str) -> State:
    return project.session_state(session, "directives")
