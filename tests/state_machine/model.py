"""What the hooks saw, and what the manual promises of it. It shares no policy with the product."""

import os
import time
from dataclasses import dataclass, field

from gitsentry.git.loose import object_id
from gitsentry.savepoints import points
from gitsentry.savepoints.coverage import coverage_of
from tests.savepoints.helpers import files

DAY = 86400


@dataclass
class Seen:
    content: bytes
    path: str
    time: float = 0
    holders: set = field(default_factory=set)
    thinned: bool = False  # upkeep has run at a time when it need not keep every save point


def plain_files(tree):
    return {path: found[1] for path, found in files(tree).items() if isinstance(found, tuple)}


def listing(project, tree):
    rows = (
        row.split(b"\t", 1)
        for row in project.store.git.run("ls-tree", "-rz", tree).split(b"\0")[:-1]
    )
    return {os.fsdecode(path): about.split()[2].decode() for about, path in rows}


class Model:
    def __init__(self):
        self.seen = {}  # blob id -> Seen
        self.committed = set()
        self.reported = ""  # every loss that was named

    def saw(self, tree, project):
        """A hook has just run: each file is in the newest save point, or is named as left out."""
        point = points.latest(project)
        assert point, "the hook took no save point"
        held, relied = listing(project, point.tree), {}
        for path, content in plain_files(tree).items():
            blob = object_id("blob", content)
            if held.get(path) != blob:
                assert coverage_of(project, point).not_held(path), f"{path} is silently not held"
                continue
            relied[blob] = content
            seen = self.seen.setdefault(blob, Seen(content, path))
            seen.time, seen.thinned = time.time(), False
            seen.holders.add(point.id)
        assert list(project.store.git.objects(relied)) == list(relied.values())

    def note_holders(self, project):
        """Upkeep may leave a version only in a save point that no hook relied on."""
        for point in points.list_points(project, everywhere=True):
            for blob in self.seen.keys() & set(listing(project, point.tree).values()):
                self.seen[blob].holders.add(point.id)

    def note_upkeep(self, tight):
        for seen in self.seen.values():
            seen.thinned |= tight or time.time() - seen.time > 2 * DAY - 3600

    def note_reports(self, project):
        self.reported += " ".join(project.state("damage").read().get("lost", []))
        self.reported += " ".join(project.state("full").read())

    def is_owed(self, blob):
        """Each version is a line of its own, so whatever replaces it wipes it."""
        seen = self.seen[blob]
        if blob in self.reported or any(id in self.reported for id in seen.holders):
            return False
        rivals = sum(other.path == seen.path for other in self.seen.values())
        return not seen.thinned or (blob not in self.committed and rivals <= 10)

    def check(self, project):
        """Every version that a hook saw can be read back, unless its loss was allowed or named."""
        self.note_reports(project)
        git = project.store.git
        reached = set(
            git.text("rev-list", "--objects", "--no-object-names", "--glob=refs/savepoints").split()
        )
        owed = [blob for blob in self.seen if self.is_owed(blob)]
        lost = {blob: self.seen[blob] for blob in owed if blob not in reached}
        assert not lost, f"a version was lost: {lost}"
        assert list(git.objects(owed)) == [self.seen[blob].content for blob in owed]
