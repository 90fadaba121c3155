"""The hosts whose sessions can be read."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from gitsentry.recorder.transcripts.entries import Entry, Place, Source

HOSTS = ("claude", "codex", "gemini", "opencode")


class Format(Protocol):
    def live(self, session: str, transcript: str, agent: str, *, subagents: bool) -> list[Source]:
        """What a hook of `agent` should read, the main agent's first; or all that there is."""

    def find(self, roots: Sequence[str]) -> Iterator[Source]:
        """Every session that was started in one of these working trees."""

    def read(self, source: Source, place: Place, until: int | None = None) -> Iterator[Entry]:
        """From `place`, which it moves on, to about the byte `until` of a file of lines."""


def format_of(host: str) -> Format:
    """Loaded on demand, since a hook needs only its own."""
    if host == "claude":
        from gitsentry.recorder.transcripts import claude

        return claude
    if host == "codex":
        from gitsentry.recorder.transcripts import codex

        return codex
    if host == "gemini":
        from gitsentry.recorder.transcripts import gemini

        return gemini
    from gitsentry.recorder.transcripts import opencode

    return opencode
