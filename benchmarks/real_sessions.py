"""Real agent sessions, from a repository whose transcripts the Entire CLI stored."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gitsentry.recorder.transcripts.entries import Heard, Source
from gitsentry.recorder.transcripts.hosts import format_of

BRANCH = "entire/checkpoints/v1"


class Corpus(NamedTuple):
    repository: Path
    transcripts: dict[str, str]  # a session -> the blob of its longest transcript
    commits: dict[str, set[str]]  # a subject -> the sessions behind it

    @classmethod
    def read(cls, repository: Path) -> "Corpus":
        rows = [
            row.split(None, 4) for row in git(repository, "ls-tree", "-rl", BRANCH).splitlines()
        ]
        blobs = {row[4].decode(): (row[2].decode(), row[3]) for row in rows}
        found, checkpoints = [], dict[str, set[str]]()
        for path, (blob, size) in blobs.items():
            about = blobs.get(path.removesuffix("full.jsonl") + "metadata.json")
            if about and size.isdigit():
                session = json.loads(git(repository, "cat-file", "blob", about[0]))["session_id"]
                found.append((int(size), session, blob))
                checkpoints.setdefault(path[:2] + path[3:13], set()).add(session)
        log = ("log", "--exclude=entire/*", "--branches", "--no-merges", "-z", "--format=%B")
        commits = dict[str, set[str]]()
        for message in git(repository, *log).decode(errors="replace").split("\0"):
            for checkpoint in re.findall(r"(?m)^Entire-Checkpoint: (\w+)", message):
                if sessions := checkpoints.get(checkpoint):
                    commits.setdefault(message.partition("\n")[0], set()).update(sessions)
        return cls(repository, {session: blob for _, session, blob in sorted(found)}, commits)

    def lines(self, session: str) -> list[bytes]:
        return git(self.repository, "cat-file", "blob", self.transcripts[session]).splitlines(True)

    def install(self, root: Path, *, without_subjects: bool = False) -> list[Path]:
        """Put the transcripts where their hosts keep those of `root`."""
        subjects = [json.dumps(s, ensure_ascii=False)[1:-1].encode() for s in self.commits]
        quotes, files = re.compile(b"|".join(map(re.escape, subjects))).search, []
        for session in self.transcripts:
            lines, folder = self.lines(session), transcript_folder(root)
            text = b"".join(s for s in lines if not (without_subjects and quotes(s)))
            if cwd := json.loads(lines[0]).get("payload", {}).get("cwd"):
                folder = Path.home() / ".codex" / "sessions" / root.name
                folder.mkdir(parents=True, exist_ok=True)
                text = text.replace(cwd.encode(), bytes(root))
            files.append(folder / f"{session}.jsonl")
            files[-1].write_bytes(text)
        return files


def transcript_folder(root: Path) -> Path:
    folder = Path.home() / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def typed(transcript: Path) -> Iterator[str]:
    """The prompts, without slash commands."""
    host = "codex" if ".codex" in transcript.parts else "claude"
    for entry in format_of(host).read(Source(host, transcript.stem, str(transcript)), {}):
        if isinstance(entry, Heard) and entry.prompt and not entry.prompt.startswith("/"):
            yield entry.prompt


def git(repository: Path, *args: str) -> bytes:
    return subprocess.run(["git", *args], cwd=repository, capture_output=True, check=True).stdout
