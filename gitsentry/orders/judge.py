"""Which rules a change breaks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.base.patterns import matches
from gitsentry.base.text import some
from gitsentry.orders import patterns
from gitsentry.orders.patterns import Deadline
from gitsentry.orders.rule import Rule

# Git words these subjects itself.
_GENERATED = ("Merge ", 'Revert "', 'Reapply "', "fixup! ", "squash! ", "amend! ")
MOST_PER_FILE = 20


class Violation(NamedTuple):
    rule: str
    problem: str
    why: str = ""
    action: str = "block"
    path: str = ""
    line: int = 0

    def __str__(self) -> str:
        where = self.path + (f":{self.line}" if self.line else "")
        said = f"{where} {self.problem}".strip()
        return f"{said} (rule {self.rule}{f': {self.why}' if self.why else ''})"


def _broken(rule: Rule, problem: str, path: str = "", line: int = 0) -> Violation:
    return Violation(rule.name, problem, rule.why, rule.action, path, line)


def of_paths(rule: Rule, paths: Sequence[str], deadline: Deadline) -> Iterator[Violation]:
    for path in _among(rule.forbid_paths, rule.exclude, paths, deadline):
        yield _broken(rule, "may not be changed", path)


def of_companions(rule: Rule, paths: Sequence[str], deadline: Deadline) -> Iterator[Violation]:
    if causes := _among(rule.when_changed, rule.exclude, paths, deadline):
        missing = [glob for glob in rule.also_change if not _among([glob], (), paths, deadline)]
        if missing:
            yield _broken(rule, f"changed without {some(missing)}", causes[0])


def of_text(
    rule: Rule, path: str, old: bytes, new: bytes, deadline: Deadline
) -> Iterator[Violation]:
    """Only lines that the change brings in: what was there before is not this change's fault."""
    before: Counter[bytes] | None = None
    reported = 0
    for number, line in patterns.matching_lines(rule.forbid_pattern, _plain(new), deadline):
        if before is None:
            before = Counter(map(bytes.strip, _plain(old).split(b"\n")))
        before[line] -= 1
        if before[line] < 0:
            yield _broken(rule, f"matches the forbidden /{rule.forbid_pattern}/", path, number)
            if (reported := reported + 1) == MOST_PER_FILE:
                return


def of_branch(rule: Rule, branch: str) -> Iterator[Violation]:
    if matches([f"/{glob}" for glob in rule.forbid_branches], branch):
        yield _broken(rule, f"commits may not be made on {branch}")
    if rule.branch_pattern and not patterns.found_in(rule.branch_pattern, branch):
        yield _broken(rule, f"the branch name {branch} does not match /{rule.branch_pattern}/")


def of_message(rule: Rule, message: str) -> Iterator[Violation]:
    subject = message.strip().partition("\n")[0].strip()
    wanted = "" if subject.startswith(_GENERATED) else rule.message_pattern
    if wanted and not patterns.found_in(wanted, subject):
        yield _broken(rule, f"the commit subject does not match /{wanted}/")
    if rule.forbid_message and patterns.found_in(rule.forbid_message, message):
        yield _broken(rule, f"the commit message matches the forbidden /{rule.forbid_message}/")


def _among(
    globs: Sequence[str], exclude: Sequence[str], paths: Sequence[str], deadline: Deadline
) -> list[str]:
    found = []
    for path in paths if globs else ():
        deadline.check()
        if matches(globs, path) and not matches(exclude, path):
            found.append(path)
    return found


def _plain(text: bytes) -> bytes:
    return text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
