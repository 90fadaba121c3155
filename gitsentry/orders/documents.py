"""The files in which a repository instructs its agents."""

import os
import re

from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo

_NAMES = (
    *("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "AGENT.md", "GEMINI.md"),
    *(".cursorrules", ".windsurfrules", ".clinerules", ".goosehints", "CONVENTIONS.md"),
)
_FOLDERS = (
    *(".claude/rules", ".cursor/rules", ".windsurf/rules", ".clinerules", ".roo/rules"),
    *(".github/instructions", ".kiro/steering"),
)
AT_THE_ROOT = (*_NAMES, ".claude/CLAUDE.md", ".github/copilot-instructions.md")
_ENDINGS = tuple(f"/{name.lower()}" for name in AT_THE_ROOT)


def is_instruction_file(path: str) -> bool:
    full = f"/{path.lower()}"
    return full.endswith(_ENDINGS) or (
        full.endswith((".md", ".mdc", ".txt")) and any(f"/{folder}/" in full for folder in _FOLDERS)
    )


def scope(path: str) -> str:
    """The folder whose files an instruction file speaks for."""
    return re.sub(r"(^|/)\..*", "", os.path.dirname(path))


def listed_files(repo: Repo) -> list[str]:
    """Tracked and untracked, without ignored ones."""
    return nul_split(repo.run("ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def all_files(repo: Repo) -> list[str]:
    """The listed files that have not been deleted."""
    return sorted(set(listed_files(repo)) - set(nul_split(repo.run("ls-files", "-z", "--deleted"))))


def instruction_files(repo: Repo, files: list[str]) -> list[str]:
    """Those among `files`, and the personal ones at the root that git ignores. Links count once."""
    found: dict[tuple[int, int], str] = {}
    named = [*filter(is_instruction_file, files), *AT_THE_ROOT]
    for path in sorted(named, key=lambda path: os.path.islink(os.path.join(repo.root, path))):
        if real := inside(repo, path):
            info = os.stat(real)
            found.setdefault((info.st_dev, info.st_ino), path)
    return sorted(found.values())


def inside(repo: Repo, path: str) -> str | None:
    """Where a regular file really is, unless a link leads out of the working tree."""
    real = os.path.realpath(os.path.join(repo.root, path))
    relative = repo.relative(real)
    if relative and ".git" not in relative.lower().split("/") and os.path.isfile(real):
        return real
    return None
