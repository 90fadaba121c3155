"""Who wrote each line of a file. It is apart from `attribution` so that it starts quickly."""

from gitsentry.changes import blame as blaming
from gitsentry.changes.blame import Blame
from gitsentry.project import Project


def blame(project: Project, path: str, revision: str = "") -> Blame:
    """`path` is from the root. The lines' JSON has no text: `shown_lines` gives that."""
    return blaming.blame(project, path, revision)


def shown_lines(project: Project, found: Blame) -> list[str]:
    """The file's lines without their secrets. Those of a file that git ignores are not shown."""
    if project.repo.ignored([found.path]):
        return [""] * len(found.lines)
    text = project.redact(found.text.content.decode("utf-8-sig", "replace"), found.path)
    return [line.removesuffix("\r") for line in text.split("\n")][: len(found.lines)]
