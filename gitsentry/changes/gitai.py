"""The authorship notes of git-ai, schema 3.0.0."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from hashlib import sha256
from typing import Any

from gitsentry.changes.lines import runs
from gitsentry.changes.model import Step
from gitsentry.git.repo import Repo

REF = "refs/notes/ai"
_FETCHED = "refs/notes/ai-remote"
_ENTRY = re.compile(r"  (\S+) ([\d,-]+)")
_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")
Note = dict[str, list[tuple[range, Step]]]  # by path


def parse(text: str) -> Note:
    """The lines that agents wrote. Raises ValueError for what is no such note."""
    listing, divider, stored = f"\n{text}".replace("\r\n", "\n").partition("\n---\n")
    try:
        about, _ = json.JSONDecoder().raw_decode(stored.strip())
    except RecursionError:
        raise ValueError("the note nests too deeply") from None
    if not divider or not str(_field(about, "schema_version")).startswith("authorship/3"):
        raise ValueError("not an authorship note of schema 3")
    note: Note = defaultdict(list)
    path = ""
    for line in re.findall(r'(?m)^"[^"]*"$|^.+$', listing):
        if not line.startswith("  "):
            path = line[1:-1] if line.startswith('"') and line.endswith('"') else line
        elif (entry := _ENTRY.match(line)) and (step := _step(about, entry[1])):
            spans = _RANGE.findall(entry[2])
            note[path] += [(range(int(a), int(b or a) + 1), step) for a, b in spans]
    return dict(note)


def read(repo: Repo, commits: Collection[str], refs: list[str]) -> dict[str, Note]:
    """The notes that these commits have under `refs`; of several, the first."""
    found: dict[str, Note] = {}
    for ref in refs:
        for commit, text in texts(repo, [c for c in commits if c not in found], ref):
            try:
                found[commit] = parse(text)
            except ValueError:
                continue  # anyone can write anything there
    return found


def note_refs(repo: Repo) -> list[str]:
    return repo.text("for-each-ref", "--format=%(refname)", REF, _FETCHED).split()


def texts(repo: Repo, commits: Collection[str], ref: str) -> Iterator[tuple[str, str]]:
    show = ("log", "--no-walk", "--stdin", "-z", "--no-notes", f"--notes={ref}", "--format=%H%N")
    listing = (
        repo.run(*show, "--no-show-signature", input="\n".join(commits).encode())
        if commits
        else b""
    )
    width = len(next(iter(commits), ""))
    for entry in listing.decode("utf-8", "surrogateescape").split("\0"):
        if entry[width:].strip():
            yield entry[:width], entry[width:]


def render(commit: str, author: str, files: Mapping[str, Mapping[int, Step]]) -> str:
    """A note for the lines that agents wrote, by path and line number."""
    lines, sessions = [], {}
    for path, steps in sorted(files.items()):
        keys = [""] * (max(steps, default=0) + 1)
        for number, step in steps.items():
            session = f"s_{_digest(f'{step.host}:{step.session}')}"
            agent = {"tool": step.host, "id": step.session, "model": step.model or "unknown"}
            sessions[session] = {"agent_id": agent, "human_author": author}
            keys[number] = f"{session}::t_{_digest(step.change)}"
        spans = defaultdict(list)
        for start, count, key in runs(keys):
            spans[key].append(f"{start}-{start + count - 1}" if count > 1 else str(start))
        if spans:
            lines.append(f'"{path}"' if re.search(r"\s|^---$", path) else path)
            lines += [f"  {key} {','.join(parts)}" for key, parts in spans.items()]
    about = {"schema_version": "authorship/3.0.0", "base_commit_sha": commit, "prompts": {}}
    return "\n".join([*lines, "---", json.dumps(about | {"sessions": sessions}, indent=2), ""])


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:14]


def _step(about: Any, key: str) -> Step | None:
    """None for a person's lines, and for a key that the note does not describe."""
    session, is_new, _ = key.partition("::")
    agent = _field(about, "sessions" if is_new else "prompts", session, "agent_id")
    id, tool, model = (_field(agent, name) for name in ("id", "tool", "model"))
    if not isinstance(tool, str) or tool == "human":
        return None
    return Step(str(id or session), tool, str(model or ""))


def _field(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value
