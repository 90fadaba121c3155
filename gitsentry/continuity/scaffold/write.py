"""Creating the notes files, and refreshing their marked sections."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.shipped import shipped
from gitsentry.base.text import printable
from gitsentry.continuity.scaffold.survey import Survey
from gitsentry.orders.documents import inside
from gitsentry.project import Project

FILES = ("CONTEXT.md", "PLANNING.md", "TASKS.md", "WORKFLOW.md")
# A section with no end mark of its own is left alone: the text below it may be the user's.
_SECTION = re.compile(
    rb"(<!-- gitsentry:begin ([a-z]+) -->(\r?\n))(?:(?!<!-- gitsentry:).)*(<!-- gitsentry:end -->)",
    re.DOTALL,
)


class Outcome(NamedTuple):
    path: str
    status: str  # created, refreshed, unchanged, or kept when it has no marked section


def scaffold(project: Project, *, dry_run: bool = False) -> list[Outcome]:
    survey, outcomes = Survey(project), []
    for name in FILES:
        path, real = os.path.join(project.repo.root, name), inside(project.repo, name)
        exists = os.path.lexists(path)
        source = real if exists else shipped("templates", name)
        before = disk.read_bytes(source) if source else b""
        after = refreshed(before, survey.section)
        if not _SECTION.search(before):
            status = "kept"
        else:
            status = "created" if not exists else "unchanged" if after == before else "refreshed"
        if status in ("created", "refreshed") and not dry_run:
            disk.write_atomic(real or path, after, mode=os.stat(real).st_mode if real else 0o666)
        outcomes.append(Outcome(name, status))
    return outcomes


def refreshed(document: bytes, section: Callable[[str], list[str] | None]) -> bytes:
    """Every byte outside the marked sections stays as it is."""

    def fill(found: re.Match[bytes]) -> bytes:
        if (lines := section(found[2].decode())) is None:
            return found[0]
        return found[1] + b"".join(printable(line).encode() + found[3] for line in lines) + found[4]

    return _SECTION.sub(fill, document)
