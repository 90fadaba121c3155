"""Two machines whose residents keep them level through a real NATS server."""

import sys
import threading

import pytest

from gitsentry.base.watcher import Unwatchable
from gitsentry.ops import sync_live
from gitsentry.ops.sync import turn_off
from gitsentry.project import residence
from tests import residents
from tests.residents import until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no resident")
PATIENCE = 180


def test_records_and_erasures_travel_by_themselves_across_a_restart(
    a, b, nats, tmp_path, monkeypatch
):
    a.note("first")
    a.join(nats.url)
    b.join(nats.url)
    residents.allow(monkeypatch, folder := tmp_path / "run")
    folder.mkdir()
    monkeypatch.setenv("GITSENTRY_RESIDENT_IDLE", "15m")
    try:
        for machine in (a, b):
            residence.start(machine.project())
        doomed = a.note("from a")
        until(lambda: "from a" in b.texts(), PATIENCE)
        b.note("from b")
        until(lambda: "from b" in a.texts(), PATIENCE)

        nats.stop()
        a.note("while it was down")
        until(lambda: "sync" in a.project().faults(), PATIENCE)
        nats.start()
        until(lambda: "while it was down" in b.texts(), PATIENCE)
        until(lambda: not a.project().faults(), PATIENCE)
        b.erase(doomed)
        until(lambda: "from a" not in a.texts(), PATIENCE)
        assert a.texts() == b.texts() == ["first", "from b", "while it was down"]
        with_residents = nats.connections()
    finally:
        residents.end_all(folder)
    until(lambda: nats.connections() <= with_residents - 2, PATIENCE)
    assert a.is_sound() and b.is_sound()


def test_a_brain_that_cannot_be_watched_is_looked_at_until_sync_is_off(a, nats, monkeypatch):
    def unwatchable(folder):
        raise Unwatchable

    monkeypatch.setattr(sync_live, "Watcher", unwatchable)
    a.note("first")
    a.join(nats.url)
    (live := threading.Thread(target=sync_live.sync_live, args=[a.project()], daemon=True)).start()
    for text in ("second", "third"):
        a.note(text)
        until(lambda text=text: text.encode() in a.on_remote(), PATIENCE)
    turn_off(a.project())
    a.note("stays here")
    live.join(PATIENCE)
    assert not live.is_alive()
