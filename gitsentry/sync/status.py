"""How far this machine is from its remote, as known without the network."""

from typing import NamedTuple

from gitsentry.project import Project
from gitsentry.sync import address
from gitsentry.sync.pin import Pin
from gitsentry.sync.settings import AUTO
from gitsentry.sync.transports.contract import without_credentials


class Status(NamedTuple):
    configured: bool
    url: str = ""
    auto: bool = False
    last_sync: str | None = None
    pending: int = 0  # records that the remote did not have then
    last_error: str | None = None
    last_error_time: str | None = None
    public_key: str = ""


def status(project: Project) -> Status:
    if not (url := address.configured(project)):
        return Status(False)
    pin = Pin.of(project, address.digest(url))
    fault = project.faults().get("sync", {})
    return Status(
        True,
        without_credentials(url),
        project.settings.get(AUTO),
        pin.synced or None,
        _pending(project, pin.seen),
        fault.get("message"),
        fault.get("time"),
        pin.member,
    )


def _pending(project: Project, seen: dict[str, int]) -> int:
    ledger = project.ledger
    ends = ledger.branch().ends() if ledger.store.brain_tip() else {}
    folded = {replica: max(end.seq, seen.get(replica, 0)) for replica, end in ends.items()}
    unfolded = sum(1 for _ in ledger.entries(seen | folded))
    return unfolded + sum(seq - seen.get(replica, 0) for replica, seq in folded.items())
