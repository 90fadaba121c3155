"""What `doctor` says about the code map."""

from collections import Counter
from collections.abc import Iterator

from gitsentry.base.checks import Check
from gitsentry.base.text import plural
from gitsentry.code.files import Lister
from gitsentry.code.skipping import counted
from gitsentry.code.store import store_at
from gitsentry.project import Project


def check(project: Project) -> Iterator[Check]:
    if project.is_global or not (store := store_at(project.home)).exists:
        return
    listing = Lister().staged(project.repo)
    rows = store.rows("symbols", "skipped", (file.key for file in listing.files))
    reasons = [rows[file.key][1] if file.key in rows else "not read yet" for file in listing.files]
    skipped = Counter(filter(None, [*reasons, *listing.skipped.values()]))
    indexed = plural(reasons.count(""), "file")
    yield Check("code map", "ok", f"{indexed}; left out: {counted(skipped) or 'none'}")
