"""Work in progress: each worktree's newest save point, sent on request and without secrets."""

import json
import platform
import time
from contextlib import suppress
from io import BytesIO
from typing import Any, NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.project import Project
from gitsentry.savepoints import transfer
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.points import SavePoint
from gitsentry.secrets.findings import Policy
from gitsentry.sync import work
from gitsentry.sync.remote import Remote
from gitsentry.sync.transports.contract import Raced

KEPT_SECONDS = 30 * 86400


class Moved(NamedTuple):
    received: tuple[str, ...]  # ids of the save points as they are here
    sent: int
    left_out: tuple[str, ...]


def exchange_points(project: Project, remote: Remote) -> Moved:
    with project.ledger.journal.lock():
        writer = f"{project.ledger.journal.head()['replica']}/{project.repo.worktree}"
    state = project.state("sync-points")
    labels: dict[str, Any] = {n: x for n, x in state.read().items() if n in remote.listing}
    received = []
    unread = [name for name in work.names(remote) if name not in labels]
    for done, name in enumerate(unread):
        remote.progress("Downloading save points", done, len(unread))
        with suppress(Raced), work.opened(remote, name) as plain:  # Raced: it was just replaced
            labels[name] = json.loads(plain.readline()) if plain else {"writer": "", "time": 0}
            if plain and labels[name]["writer"] != writer:
                received.append(transfer.adopt(project, plain, labels[name]["host"]).id)
        state.write(labels)

    point = checkpoint(project, reason="sync").point
    mine = [label for label in labels.values() if label["writer"] == writer]
    label: Any = max(mine, key=lambda label: label["time"], default={"point": "", "time": 0})
    if sending := label["point"] != point.id or time.time() - label["time"] > KEPT_SECONDS / 2:
        changes = transfer.outgoing(project, point)
        label = {
            "writer": writer,
            "host": platform.node().partition(".")[0].lower(),
            "point": point.id,
            "time": max(time.time(), label["time"] + 1),
            "left_out": _with_secrets(project, changes),
        }
        remote.progress("Uploading the save point", 0, 1)
        labels[_send(project, remote, point, changes, label)] = label
        state.write(labels)
    remote.delete(_outdated(labels), purge=True)
    return Moved(tuple(received), int(sending), tuple(label["left_out"]))


def _with_secrets(project: Project, changes: transfer.Outgoing) -> list[str]:
    return [
        path
        for path, content in transfer.contents(project, changes.files)
        if Policy(project).scan(BytesIO(content).read, path, path)
    ]


def _send(
    project: Project,
    remote: Remote,
    point: SavePoint,
    changes: transfer.Outgoing,
    label: dict[str, Any],
) -> str:
    point = point._replace(message=project.redact(point.message) if point.named else "")
    with open(remote.spooled("plain"), "w+b") as plain:
        plain.write(json.dumps(label).encode() + b"\n")
        transfer.pack(project, point, changes.without(label["left_out"]), plain)
        if plain.tell() > work.LIMIT * 0.99:
            raise SentryError(
                "the save point is larger than the limit of 4 GB", "Ignore big files."
            )
        plain.seek(0)
        return work.send(remote, plain)


def _outdated(labels: dict[str, Any]) -> list[str]:
    by_age = sorted(labels, key=lambda name: (labels[name]["time"], name))
    newest = {labels[name]["writer"]: name for name in by_age}.values()
    oldest_kept = time.time() - KEPT_SECONDS
    return [name for name in labels if name not in newest or labels[name]["time"] < oldest_kept]
