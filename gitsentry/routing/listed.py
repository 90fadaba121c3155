"""What a host puts in its agent's context by itself, and so need not be told again."""

import os
from collections.abc import Callable
from contextlib import suppress

from gitsentry.brain.record import Record
from gitsentry.memory.classify import words
from gitsentry.project import Project
from gitsentry.routing.folders import Guide, user_folder

_CLAUDE = (".claude/skills", ".claude/agents", ".claude/commands", ".claude/rules")
_SKILLS = (".claude/skills", ".agents/skills")
_FOLDERS = {
    "claude": _CLAUDE,
    "codex": (".codex/skills", ".codex/agents", ".agents/skills"),
    "cursor": (*_SKILLS, ".codex/skills", ".cursor/skills", ".cursor/agents", ".cursor/rules"),
    "gemini": (".agents/skills",),
    "copilot": _SKILLS,
    "opencode": _SKILLS,
}
_FILES = {
    "claude": ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
    "gemini": ("GEMINI.md",),
    "copilot": ("AGENTS.md", ".github/copilot-instructions.md"),
}
_MAX_FILE = 200_000
# A host shortens a longer list of skills to fit its budget, and then only routing finds them.
MOST_LISTED = 100


def lists_guide(project: Project, host: str, guides: int) -> Callable[[Guide], bool]:
    """`guides` is the size of the library."""
    folders = [
        os.path.join(place, kind, "")
        for owner, _, kind in (name.partition("/") for name in _FOLDERS.get(host, ()))
        for place in (os.path.join(project.repo.root, owner), user_folder(owner))
        if guides <= MOST_LISTED or kind == "rules"
    ]
    return lambda guide: guide.path.startswith(tuple(folders))


def has_read(project: Project, host: str) -> Callable[[Record], bool]:
    """Whether a record comes from the host's own memory, or stands in its instructions."""
    if not host:
        return lambda record: False
    loaded = ""
    for name in _FILES.get(host, ("AGENTS.md",)):
        if os.path.isfile(path := os.path.join(project.repo.root, name)):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                loaded += f" {' '.join(words(file.read(_MAX_FILE)))} "

    def known(record: Record) -> bool:
        # An imported note starts with its headings.
        said = words(record.text.partition(": ")[2] or record.text)
        repeated = len(said) > 3 and f" {' '.join(said)} " in loaded
        return repeated or record.data.get("memory_of") == host

    return known
