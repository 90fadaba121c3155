"""Whether the resident process runs, and what it cannot watch."""

import sys
from collections.abc import Iterator

from gitsentry.base import clock
from gitsentry.base.checks import Check
from gitsentry.base.text import plural
from gitsentry.project import Project, residence

NAME = "resident process"
_SLOWER = "Each save point there looks at every file, which is slower but as safe."


def check(project: Project) -> Iterator[Check]:
    if not (found := residence.describe(project)):
        idle = "not running; it starts with an agent session"
        yield Check(NAME, "ok", idle if residence.is_wanted(project) else "off")
        return
    calls = plural(found.calls, "call")
    yield Check(NAME, "ok", f"process {found.pid}, started {clock.ago(found.started)}, {calls}")
    for root, why in found.unwatched.items():
        name, detail = f"watching {root}", f"not watched: {why}"
        yield Check(name, "warn" if sys.platform == "linux" else "ok", detail, _SLOWER)
