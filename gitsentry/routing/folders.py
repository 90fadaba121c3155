"""Where hosts keep skills, rules and subagents, and reading what is there."""

import os
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError, describe
from gitsentry.base.text import one_line
from gitsentry.config.settings import parse_toml
from gitsentry.memory.markdown import front_matter, header_list, pieces
from gitsentry.project import Project

MAX_DEPTH = 6
MAX_PATHS = 50_000  # below one folder
MAX_FILE = 1 << 20
MAX_RULES = 200  # in one file
MAX_TEXT = 1200
_SKIPPED = ("node_modules", ".git", ".venv", "__pycache__")
_HOLDS = {"skills": "skill", "rules": "rule", "agents": "subagent", "commands": "command"}
_HOSTS = {
    ".claude": ("skills", "rules", "agents", "commands"),
    ".agents": ("skills",),
    ".codex": ("skills", "agents", "rules"),
    ".cursor": ("skills", "rules", "agents"),
}
_MOVED_BY = {".claude": "CLAUDE_CONFIG_DIR", ".codex": "CODEX_HOME"}


class Folder(NamedTuple):
    path: str
    holds: str  # a value of _HOLDS; empty for a package, whose own folder names tell
    source: str  # project, user, or a package's name
    fence: str = ""  # in a folder from someone else, links may not lead outside this


class Guide(NamedTuple):
    """A skill, a subagent, or one rule of a rule file."""

    type: Literal["skill", "rule", "subagent"]
    name: str
    text: str
    path: str
    source: str
    topic: str = ""  # more words to find it by
    globs: tuple[str, ...] = ()

    @property
    def searchable(self) -> str:
        title = "" if self.type == "rule" else self.name.replace("-", " ").replace("_", " ")
        return ": ".join(filter(None, (title, self.topic, self.text)))


def host_folders(project: Project) -> Iterator[Folder]:
    root = "" if project.is_global else project.repo.root
    for host, names in _HOSTS.items() if root else ():
        yield from (Folder(os.path.join(root, host, n), _HOLDS[n], "project", root) for n in names)
    for host, names in _HOSTS.items():
        yield from (Folder(os.path.join(user_folder(host), n), _HOLDS[n], "user") for n in names)


def user_folder(host: str) -> str:
    return os.environ.get(_MOVED_BY.get(host, "")) or os.path.expanduser(f"~/{host}")


def walk(folder: Folder) -> Iterator[tuple[str, str]]:
    """(path, what it holds) for each file to read, and (path, "") for each path to watch."""
    waiting, seen = [(folder.path, folder.holds, 0)], set[str]()
    for path, holds, depth in waiting:
        if len(seen) > MAX_PATHS:
            return
        if os.path.isfile(skill := os.path.join(path, "SKILL.md")) and holds in ("", "skill"):
            yield skill, "skill"
            continue
        yield path, ""
        if not os.path.isdir(path) or (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        if not (_within(real, folder.fence) and os.access(path, os.R_OK)):
            continue
        for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
            name = entry.name.lower()
            if os.path.isdir(entry.path):
                ours = (holds, depth, name) == ("command", 0, "sentry")  # a person types these
                if depth < MAX_DEPTH and name not in _SKIPPED and not ours:
                    below = holds or (_HOLDS.get(name, "") if name != "skills" else "")
                    waiting.append((entry.path, below, depth + 1))
            elif name == "skill.md":
                yield entry.path, "skill"
            elif holds and name != "readme.md" and name.endswith(_suffixes(holds)):
                yield entry.path, holds


def read_guides(folder: Folder, path: str, holds: str, redact: Callable[[str], str]) -> list[Guide]:
    def line(text: object, width: int = MAX_TEXT) -> str:
        return one_line(redact(text), width) if text and isinstance(text, str) else ""

    if not _within(os.path.realpath(path), folder.fence):
        raise SentryError(f"{path} is a link to a file outside {folder.fence}")
    if not os.path.isfile(path):
        raise SentryError(f"{path} is not a file")
    try:
        text = disk.read_text(path, MAX_FILE)
    except OSError as error:
        raise SentryError(describe(error)) from None
    if not text.strip():
        raise SentryError(f"{path} is empty")
    header, body = (parse_toml(text, path), "") if path.endswith(".toml") else front_matter(text)
    stem = os.path.splitext(os.path.basename(path))[0]
    default = os.path.basename(os.path.dirname(path)) if stem.lower() == "skill" else stem
    name, about = line(header.get("name"), 80) or default, line(header.get("description"))
    if holds == "rule":
        globs = tuple(header_list(header.get("globs") or header.get("paths"))[:50])
        topic = about[:200] or default.replace("-", " ").replace("_", " ")
        parts = [(piece.text, piece.headings[-1:]) for piece in pieces(body)] or [(about, ())]
        return [
            Guide(
                "rule", name, line(rule), path, folder.source, line(": ".join((topic, *h))), globs
            )
            for rule, h in parts[:MAX_RULES]
            if rule
        ]
    if line(header.get("disable-model-invocation")).lower() == "true":
        return []
    about = about or line(next((piece.text for piece in pieces(body)), ""))
    about = " ".join(filter(None, (about, line(header.get("when_to_use")))))
    tags = header_list(header.get("tags") or header.get("keywords") or header.get("triggers"))
    kind: Literal["skill", "subagent"] = "subagent" if holds == "subagent" else "skill"
    return [Guide(kind, name, about, path, folder.source, line(", ".join(tags), 200))]


def _suffixes(holds: str) -> tuple[str, ...]:
    return (".md", ".toml") if holds == "subagent" else (".md", ".mdc")


def _within(real: str, fence: str) -> bool:
    return not fence or os.path.join(real, "").startswith(os.path.join(os.path.realpath(fence), ""))
