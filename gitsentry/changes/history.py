"""Who wrote the lines of a file that commits hold: git finds the commit, and claims the session."""

import codecs
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

from gitsentry.base import clock
from gitsentry.changes import gitai
from gitsentry.changes.blobs import Blobs
from gitsentry.changes.claims import Claim, Claims, identity
from gitsentry.changes.lines import Text
from gitsentry.changes.matching import Source, assign, blocks, seeds
from gitsentry.changes.model import Step
from gitsentry.changes.rewrites import Rewrites, Target, unmerged
from gitsentry.git.loose import object_id
from gitsentry.git.process import GitError, Running
from gitsentry.git.repo import Repo

_BLAME = ("blame", "--incremental", "-w", "--no-textconv", "--no-ignore-revs-file", "--root")
_ENTRY = re.compile(r"(?m)^(\w+) (\d+) (\d+) (\d+)\n((?:.*\n)*?)filename (.*)\n")
_BATCH = 20  # commits whose versions of a file are in memory at once
_UNKNOWN_TO_GIT = ("no such path", "no such ref", "bad revision")


@dataclass
class Origin:
    """The lines that git traces to one file of one commit."""

    commit: str  # empty for those that are not committed
    path: str
    identity: str = ""
    committed: int = 0  # in seconds
    author: str = ""
    written: int = 0
    subject: str = ""
    parent: str = ""  # the commit before, and the file's name in it
    parent_path: str = ""
    lines: dict[int, int] = field(default_factory=dict)  # number in that commit -> number now
    steps: dict[int, Step] = field(default_factory=dict)  # by number in that commit

    @cached_property
    def date(self) -> str:
        return clock.iso(self.written) if self.commit else ""


def start_blame(repo: Repo, path: str, revision: str = "") -> Running:
    """Without a revision, of the working tree. Git runs while the caller does other work."""
    fetching = repo.using(GIT_NO_LAZY_FETCH="0")  # as `git blame` does in a partial clone
    return fetching.start(*_BLAME, *filter(None, [revision]), "--", path)


def origins_of(blaming: Running) -> list[Origin]:
    """Empty for a file that git does not track."""
    try:
        listing = os.fsdecode(blaming.finish())
    except GitError as error:
        if any(words in error.stderr for words in _UNKNOWN_TO_GIT):
            return []
        raise
    about: dict[str, dict[str, str]] = {}
    found: dict[tuple[str, str], Origin] = {}
    for commit, was, now, count, headers, name in _ENTRY.findall(listing):
        given = dict(line.partition(" ")[::2] for line in headers.split("\n"))
        if (commit, name) not in found:
            parent, _, parent_path = given.get("previous", "").partition(" ")
            id = commit if commit.strip("0") else ""
            facts = _facts(about.setdefault(commit, given))
            found[commit, name] = Origin(
                id, _unquoted(name), *facts, parent, _unquoted(parent_path)
            )
        spans = (range(int(start), int(start) + int(count)) for start in (was, now))
        found[commit, name].lines.update(zip(*spans, strict=True))
    return list(found.values())


def credit(
    repo: Repo,
    claims: Claims,
    origins: list[Origin],
    head: str,
    path: str = "",
    present: Text | None = None,
) -> None:
    """Fill in `steps`. `path` and `present` are the file that git was asked about."""
    known = claims.under(name for o in origins for name in (o.path, o.parent_path))
    own: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    for claim in known:
        own[claim.commit, claim.path].append(claim)
    unclaimed = []
    for origin in origins:
        for claim in (exact := own[origin.commit, origin.path]):
            _fill(origin, claim.origins, claims)
        # A shallow clone's first commit holds more than it added.
        if not exact or (not origin.parent and len(origin.steps) < len(origin.lines)):
            unclaimed.append(origin)
    oldest = min((claim.time for claim in known), default=None)
    if oldest is not None and (recent := [o for o in unclaimed if _time(o) >= oldest]):
        _from_rewrites(repo, claims, known, recent, head, present)
    if known and present and head and origins:
        by_blob = {claim.blob: claim for claim in known}
        last = by_blob.get(object_id("blob", present.content, repo.object_format))
        if last := last or by_blob.get(repo.resolve(f"{head}:{path}") or ""):
            _mend_repeated(origins, claims.source(last), claims, present)
    _from_notes(repo, [o for o in origins if o.commit and len(o.steps) < len(o.lines)])


def _from_rewrites(
    repo: Repo,
    claims: Claims,
    known: list[Claim],
    origins: list[Origin],
    head: str,
    present: Text | None,
) -> None:
    def evidence(origin: Origin) -> str:
        earlier = "".join(claim.id for claim in known if claim.time <= origin.committed)
        return f"{origin.parent} {crc32(earlier.encode('utf-8', 'replace'))}"

    cached, unseen = claims.matches.get([(o.path, o.commit) for o in origins]), []
    for origin in origins:
        basis, lines = cached.get((origin.path, origin.commit), ("", {}))
        if basis == evidence(origin) and lines.keys() >= origin.lines.keys():
            _fill(origin, lines, claims)
        else:
            unseen.append(origin)
    if not unseen:
        return
    outside, matched = unmerged(repo, known, head), {}
    rewrites = Rewrites(claims, [claim for claim in known if claim.commit in outside])
    batches = (unseen[start : start + _BATCH] for start in range(0, len(unseen), _BATCH))
    for origin, target in (found for batch in batches for found in _targets(repo, batch, present)):
        usable = rewrites.candidates(target)
        lines = dict.fromkeys(origin.lines, "") | rewrites.origins(target, origin.lines, usable)
        _fill(origin, lines, claims)
        if origin.commit:
            matched[origin.path, origin.commit] = evidence(origin), lines
    claims.matches.put(matched)


def _facts(said: dict[str, str]) -> tuple[str, int, str, int, str]:
    written, subject = int(said.get("author-time", 0)), said.get("summary", "")
    same = identity(said.get("author-mail", "").strip("<>"), written, subject)
    return same, int(said.get("committer-time", 0)), said.get("author", ""), written, subject


def _mend_repeated(origins: list[Origin], source: Source, claims: Claims, text: Text) -> None:
    """Git may take one `}` or blank line for another. Claims followed them edit by edit."""
    counts = Counter(text.keys)
    owners = {now: (o, was) for o in origins if o.commit for was, now in o.lines.items()}
    wanted = {n for n in owners if n <= len(text) and counts[text.keys[n]] > 1}
    found = blocks(text, wanted, seeds(text, wanted), source)
    sure = (b for b in found if any(counts[text.keys[number]] == 1 for number in b.span))
    for number, change in assign(sure).items():
        origin, was = owners[number]
        if change:
            origin.steps[was] = claims.steps[change]
        else:
            origin.steps.pop(was, None)


def _fill(origin: Origin, changes: Mapping[int, str], claims: Claims) -> None:
    for number in origin.lines.keys() & changes.keys():
        if step := claims.steps.get(changes[number]):
            origin.steps.setdefault(number, step)


def _time(origin: Origin) -> float:
    return origin.committed if origin.commit else float("inf")


def _targets(
    repo: Repo, origins: Collection[Origin], present: Text | None
) -> Iterator[tuple[Origin, Target]]:
    names = [
        (
            f"{o.commit}:{o.path}" if o.commit else "",
            f"{o.parent}:{o.parent_path}" if o.parent else "",
        )
        for o in origins
    ]
    blobs = Blobs(repo)
    blobs.load(name for pair in names for name in pair)
    for origin, (name, before) in zip(origins, names, strict=True):
        text, parent = blobs.text(name) if name else present, blobs.text(before) or Text(b"")
        if text is not None and name:
            yield origin, Target(text, parent, blobs.ids[name], origin.identity, int(_time(origin)))
        elif text is not None:
            yield origin, Target(text, parent)


def _from_notes(repo: Repo, origins: list[Origin]) -> None:
    if not origins or not (refs := gitai.note_refs(repo)):
        return
    notes = gitai.read(repo, {origin.commit for origin in origins}, refs)
    for origin in origins:
        last = max(origin.lines)
        # Where two entries name a line, the later one counts.
        for span, step in reversed(notes.get(origin.commit, {}).get(origin.path, [])):
            for number in origin.lines.keys() & range(span.start, min(span.stop, last + 1)):
                origin.steps.setdefault(number, step)


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0])
