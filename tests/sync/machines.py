"""Clones of one project that share a remote, and a look at what the remote holds."""

import shutil
from contextlib import closing

from gitsentry.brain.record import Record
from gitsentry.brain.verify import verify
from gitsentry.ops import sync as syncing
from gitsentry.sync import address, exchange
from gitsentry.sync.pin import Pin
from gitsentry.sync.trust import Consent, admit
from tests.sandbox import Sandbox


class Machine(Sandbox):
    def note(self, text, **fields):
        return self.project().ledger.append(Record("note", text, **fields), clean=True).id

    def notes(self, *texts):
        return [self.note(text) for text in texts]

    def erase(self, *ids):
        self.project().ledger.erase(ids)

    def join(self, url, **options):
        return syncing.init(self.project(), str(url), **options)

    def sync(self, **options):
        return syncing.sync(self.project(), **options)

    def records(self):
        with closing(self.project().catalog) as catalog:
            return list(catalog.all())

    def texts(self):
        return sorted(record.text for record in self.records() if record.kind == "note")

    def tree(self):
        (ledger := self.project().ledger).fold()
        return str(ledger.branch().tree.id)

    def is_sound(self):
        return verify(self.project().ledger).ok

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), self.path.parent / name)
        return Machine(self.path.parent / name)

    def copy(self, name):
        return Machine(shutil.copytree(self.path, self.path.parent / name))

    def image(self, name):
        """A copy that takes itself for the original, as a cloned disk does."""
        twin = self.copy(name)
        journal = twin.project().ledger.journal
        journal._head.write(journal._head.read() | {"witness": journal._witness()})
        return twin

    def on_remote(self):
        """Every record line that the remote holds, decrypted."""
        project = self.project()
        url = address.configured(project)
        with exchange.connected(project, url, exchange.silent) as remote:
            admit(project, remote, Pin.of(project), Consent())
            names = [*remote.bundles, *remote.void]
            return b"\n".join(x for n in names for run in remote.runs(n) for x in run.lines)

    def stored(self):
        """Every object of the local store, reachable or not."""
        return self.project().store.git.run("cat-file", "--batch-all-objects", "--batch")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def put_back(folder, files):
    for path in folder.iterdir():
        path.unlink()
    for name, data in files.items():
        (folder / name).write_bytes(data)
