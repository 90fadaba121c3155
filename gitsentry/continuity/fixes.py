"""Spotting a command that failed and what made it work."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.recorder.model import Call

WITHIN = 6  # calls
_LOOKS = """cat cd diff echo file find grep head less ls printf pwd rg sed sleep stat tail test tree
type wc which""".split()
_GIT_LOOKS = re.compile(r"git (?:status|log|diff|show|grep|blame|add|commit)\b")
_MISSING = re.compile(
    r"(?i)not found|no module named|cannot find (?:module|package)|not installed|connection refused"
)


class Fix(NamedTuple):
    failed: str
    error: str
    steps: tuple[str, ...]  # the last is the command that worked

    @property
    def supplies_something(self) -> bool:
        """Something was missing, and the very same command worked once it was there."""
        return self.steps[-1] == self.failed and bool(_MISSING.search(self.error))


def fixes_in(calls: Sequence[Call]) -> Iterator[Fix]:
    """Either a corrected command worked, or the same one did after other commands.

    A failure that was mended by editing files, or by trying again, teaches nothing lasting.
    """
    for place, call in enumerate(calls):
        if call.kind == "shell" and call.failed and not _only_looks(call.command):
            after = [c for c in calls[place + 1 : place + 1 + WITHIN] if c.agent == call.agent]
            if steps := _mended(call.command.strip(), after):
                error = next((s for s in call.output.splitlines()[::-1] if s.strip()), "")
                yield Fix(call.command.strip(), error.strip(), steps)


def _mended(failed: str, after: Sequence[Call]) -> tuple[str, ...]:
    steps: list[str] = []
    for call in after:
        command = call.command.strip()
        if call.kind == "write":
            break
        if call.kind != "shell" or call.failed or _only_looks(command):
            continue
        if command == failed:
            return (*steps, command) if steps else ()
        if _corrects(failed, command):
            return (*steps, command)
        steps.append(command)
    return ()


def _corrects(failed: str, command: str) -> bool:
    """It adds to the command, runs the same arguments another way, or changes only options."""
    old, new = failed.split(), command.split()
    added = set(new) - set(old)
    if added & {"|", "||", "--help", "--version"}:  # these only hide the failure
        return False
    if set(old) <= set(new):
        return "&&" in added or not added & {"install", "add", "which"}
    if len(old) > 1 and old[1:] == new[1 - len(old) :]:
        return True
    return [word for word in old if word[0] != "-"] == [word for word in new if word[0] != "-"]


def _only_looks(command: str) -> bool:
    last = re.split(r"&&|;", command)[-1].strip()
    return not last or last.split()[0] in _LOOKS or bool(_GIT_LOOKS.match(last))
