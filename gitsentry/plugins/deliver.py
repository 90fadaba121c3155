"""Handing this machine's new records to the integrations, at least once each.

An integration passes them on to other people, so it gets what the team may read.
"""

from itertools import islice

from gitsentry.base import disk
from gitsentry.brain.kinds import for_team
from gitsentry.config.general import SHARE_SESSIONS
from gitsentry.plugins.run import call_one, enabled
from gitsentry.project import Project

BATCH = 100


def start_from_now(project: Project, name: str) -> None:
    with project.state("integrations").edit() as cursors:
        cursors[name] = _own_end(project)


def deliver(project: Project) -> dict[str, str]:
    """Returns the integrations that failed, with why."""
    failed = {}
    with disk.locked(project.path("deliver.lock"), timeout=600):
        for name in enabled(project, "integration"):
            if name not in project.state("integrations").read():
                start_from_now(project, name)
            if error := _deliver_to(project, name):
                failed[name] = error
    return failed


def _deliver_to(project: Project, name: str) -> str:
    state, (replica,) = project.state("integrations"), _own_end(project)
    # Records that sync brought were passed on by the machine that wrote them.
    after = {other: end.seq for other, end in project.ledger.branch().ends().items()}
    after[replica] = state.read()[name].get(replica, 0)
    news = (entry for entry in project.ledger.entries(after) if entry.replica == replica)
    opted_in = project.settings.get(SHARE_SESSIONS)
    while batch := list(islice(news, BATCH)):
        shown = (for_team(e.record(), opted_in=opted_in) for e in batch if e.body is not None)
        records = [record for record in shown if record]
        if error := call_one(project, "integration", name, records=records).error:
            return error
        with state.edit() as cursors:
            cursors[name] = {replica: batch[-1].seq}
    return ""


def _own_end(project: Project) -> dict[str, int]:
    project.store.ensure()
    with project.ledger.journal.lock():
        head = project.ledger.journal.head()
    return {head["replica"]: head["seq"]}
