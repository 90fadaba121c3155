"""Recent commits in the index: the words of each message, and the files it changed."""

import os
import re

import numpy as np

from gitsentry.code.bags import Bags, Places, Scores, total
from gitsentry.code.log import Commit, read_commits
from gitsentry.code.store import Store
from gitsentry.code.words import hashed
from gitsentry.git.process import Git, nul_join

_MESSAGE_CHARS = 600
_RECENT = 5  # the commit this far back counts half as much as the newest
_BATCH = 1000
_TRAILER = re.compile(r"^[\w-]+-(by|id|to): .*", re.IGNORECASE | re.MULTILINE)


def add_commits(git: Git, store: Store, ids: list[str]) -> None:
    missing = store.missing("commits", ids)
    ids = [id for id in reversed(ids) if id in missing]
    for start in range(0, len(ids), _BATCH):
        store.add("commits", list(map(_row, read_commits(git, ids[start : start + _BATCH]))))


def _row(commit: Commit) -> tuple[str, bytes, bytes, bytes]:
    text = _TRAILER.sub("", commit.message[: _MESSAGE_CHARS * 2])[:_MESSAGE_CHARS]
    terms = np.unique(hashed(text if commit.paths else ""))
    return commit.id, terms.tobytes(), nul_join(commit.paths), nul_join(commit.renames)


class History:
    """The stored ones of these commits, with their files under today's names."""

    def __init__(self, store: Store, ids: list[str], places: dict[str, int]) -> None:
        rows = store.rows("commits", "terms, paths, renames", ids)
        self.ids = [id for id in ids if id in rows]
        self.messages = Bags([rows[id][1] for id in self.ids])
        self._file_count = len(places)
        names = {os.fsencode(path): place for path, place in places.items()}
        commits, files = [], []
        for number, id in enumerate(self.ids):
            _, _, paths, renames = rows[id]
            changed = [names[path] for path in paths.split(b"\0") if path in names]
            files += changed
            commits += [number] * len(changed)
            moves = renames.split(b"\0")[:-1]
            for old, new in zip(moves[::2], moves[1::2], strict=True):
                if new in names:
                    names[old] = names[new]
        self.commits: Places = np.array(commits, np.intp)
        self.files: Places = np.array(files, np.intp)
        self._shares = 1 / np.sqrt(np.bincount(self.commits, minlength=1)[self.commits])
        self.changes = total(self.files, np.ones(len(files)), len(places))
        self.recent = self.to_files(_RECENT / (np.arange(len(self.ids)) + _RECENT))

    def to_files(self, scores: Scores) -> Scores:
        """Each commit's score, handed to the files that it changed."""
        return total(self.files, scores[self.commits] * self._shares, self._file_count)

    def beside(self, file: int) -> Scores:
        """For each other file, the share of this one's commits that changed it too."""
        chosen = np.zeros(len(self.ids))
        chosen[self.commits[self.files == file]] = 1
        together = total(self.files, chosen[self.commits], self._file_count)
        together[file] = 0
        return together / (float(self.changes[file]) + 2)
