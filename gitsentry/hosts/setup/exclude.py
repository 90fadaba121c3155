"""Our lines in `.git/info/exclude`, which keep what `init` creates out of `git status`."""

import os
import re

from gitsentry.base import disk
from gitsentry.git.repo import Repo


def set_excluded(repo: Repo, names: list[str]) -> None:
    """Linked worktrees share the file, so each has a block of its own."""
    path = os.path.realpath(os.path.join(repo.common_dir, "info", "exclude"))
    title = os.fsencode(f"gitsentry {repo.worktree}".strip())
    before = disk.read_bytes(path)
    block = rb"\n# %b\r?\n(?:/.*\n)*?# end of gitsentry\r?\n" % re.escape(title)
    after = re.sub(block, b"", before)
    if names:
        listing = os.fsencode("".join(f"/{name}\n" for name in sorted(names)))
        after += b"\n# %b\n%b# end of gitsentry\n" % (title, listing)
    if after != before:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        disk.write_atomic(path, after, mode=0o644)
