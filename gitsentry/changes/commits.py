"""Writing a claim for each file of the commits that were made on this machine."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.brain.record import Record
from gitsentry.changes import database, diffs, reflog, versions
from gitsentry.changes.blobs import Blobs
from gitsentry.changes.claims import MAX_ADDED, MAX_LINES, Claim, Claims, identity, record_of
from gitsentry.changes.lines import Text, hunks, unchanged
from gitsentry.changes.matching import around
from gitsentry.changes.model import FileChange
from gitsentry.changes.places import Place
from gitsentry.changes.rewrites import Rewrites, Target, unmerged
from gitsentry.git.loose import object_id
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo
from gitsentry.project import Project

_MOST_GUESSED = 200  # commits of a worktree that has no reflog
_LOG = ("log", "--no-walk=unsorted", "--stdin", "--ignore-missing", "-z", "--no-show-signature")


class Made(NamedTuple):
    commit: str
    order: int  # no version of a file that began at or after this save point is in it
    from_files: bool = True  # it was made from the working tree, and not from other commits


class Commit(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    identity: str
    time: int
    author: str
    subject: str


def read(repo: Repo, ids: Sequence[str]) -> dict[str, Commit]:
    """Those that exist."""
    layout = "--format=%H%x00%T%x00%P%x00%aE%x00%at%x00%s%x00%ct%x00%aN"
    fields = nul_split(repo.run(*_LOG, layout, input="\n".join(ids).encode())) if ids else []
    found = {}
    for start in range(0, len(fields), 8):
        id, tree, parents, email, written, subject, time, name = fields[start : start + 8]
        same = identity(email, int(written or 0), subject)
        about = (int(time or 0), f"{name} <{email}>", subject)
        found[id] = Commit(id, tree, parents.split(), same, *about)
    return found


def files_of(repo: Repo, commits: Sequence[Commit]) -> list[list[FileChange]]:
    """What each changed from its first parent. Of a merge, only files that no parent had so."""
    parents = read(repo, list({parent for commit in commits for parent in commit.parents}))
    empty = object_id("tree", b"", repo.object_format)
    trees = [[parents[p].tree for p in c.parents if p in parents] or [empty] for c in commits]
    pairs = [
        (old, commit.tree) for commit, olds in zip(commits, trees, strict=True) for old in olds
    ]
    changed = iter(diffs.between(repo, pairs))
    found = []
    for olds in trees:
        first, *others = (next(changed) for _ in olds)
        paths = [{file.path for file in files} for files in others]
        found.append([file for file in first if all(file.path in some for some in paths)])
    return found


def unclaimed(project: Project, place: Place) -> list[Made]:
    """The commits made in this worktree since it has had save points, oldest first."""
    query = "SELECT head, since FROM heads WHERE worktree = ? ORDER BY since"
    heads: dict[str, int] = dict(database.rows(project, query, place.key))
    moves = reflog.moves(place.project.repo) if place.project else []
    made = _from_reflog(moves, heads) if moves else _from_heads(project.repo, heads)
    query = "SELECT id FROM commits WHERE id IN (SELECT value FROM json_each(?))"
    done = {id for (id,) in database.rows(project, query, json.dumps([m.commit for m in made]))}
    return list({m.commit: m for m in made if m.commit not in done}.values())


def _from_reflog(moves: list[reflog.Move], heads: dict[str, int]) -> list[Made]:
    """A reflog has the commit's own date, which need not be true, so save points come first."""
    now, made, earliest = 1 << 62, [], 0
    for number, move in enumerate(moves):
        if move.made_here and (earliest or move.commit in heads or not heads):
            dated = move.time * 1000 + 1000
            seen = next(
                (heads[m.commit] for m in moves[number:] if heads.get(m.commit, 0) > earliest), now
            )
            order = heads.get(move.commit) or (min(dated, seen) if dated > earliest else seen)
            made.append(Made(move.commit, order, move.action.startswith("commit")))
        earliest = max(earliest, heads.get(move.commit, 0))
    return made


def _from_heads(repo: Repo, heads: dict[str, int]) -> list[Made]:
    """Without a reflog: the commits between those that save points rest on, and just after."""
    made = []
    listing = ("rev-list", "--reverse", "--first-parent", "--ignore-missing", f"-{_MOST_GUESSED}")
    known = list(heads)[-_MOST_GUESSED:]
    for number, head in enumerate(known[1:], 1):
        between = repo.text(*listing, head, f"^{known[number - 1]}", "--").split()
        made += [Made(commit, heads[head]) for commit in between]
    if known:
        later = repo.text(
            "rev-list", "--ignore-missing", "--parents", "--all", f"^{known[-1]}", "--"
        )
        rows = map(str.split, later.split("\n"))
        made += [Made(row[0], 1 << 62) for row in rows if row[1:] == known[-1:]]
    return made


def claims_of(
    project: Project,
    worktree: str,
    made: Made,
    commit: Commit,
    files: list[FileChange],
    claims: Claims,
) -> Iterator[Record]:
    """For the files that an agent has ever touched: that a person wrote a line is worth knowing."""
    repo = project.repo
    recent = {f.path: versions.recent(project, worktree, f.path, made.order) for f in files}
    files = [f for f in files if f.new and (recent[f.path] or claims.under([f.path, f.was]))]
    blobs, saved = Blobs(repo), Blobs(project.store.git)
    blobs.load(blob for file in files for blob in (file.old_blob, file.new_blob))
    saved.load(recent[f.path][0].blob for f in files if recent[f.path])
    for file in files:
        text, parent = blobs.text(file.new_blob), blobs.text(file.old_blob)
        if text is None or parent is None or len(text) > MAX_LINES:
            continue
        found = hunks(parent, text)
        added = {number for hunk in found for number in hunk.new}
        if len(added) + 5 * len(found) > MAX_ADDED:
            continue
        wanted = {number for number in around(added, len(text)) if 0 < number <= len(text)}
        local = _from_versions(
            file.new_blob, text, wanted, recent[file.path], saved, made.from_files
        )
        if len(commit.parents) > 1:  # the other parents' lines are theirs
            added -= _in_others(repo, commit, file.path, text)
        known = claims.under([file.path, file.was])
        target = Target(text, parent, file.new_blob, commit.identity, commit.time)
        unexplained = {n for n in added if not (made.from_files and local.get(n))}
        copied = _from_claims(repo, claims, known, commit, target, unexplained)
        origins = {n: id for n, id in (*local.items(), *copied.items()) if id}
        steps = claims.steps | versions.steps(project, origins.values())
        credited = {number: steps[id] for number, id in origins.items() if id in steps}
        if known or credited:
            facts = {"blob": file.new_blob, "base": file.old_blob, "was": file.was}
            about = {"identity": commit.identity, "time": commit.time}
            dated = facts | about | {"merge": len(commit.parents) > 1}
            yield record_of(commit.id, file.path, dated, text, found, credited)


def _from_versions(
    blob: str,
    text: Text,
    wanted: set[int],
    recent: list[versions.Version],
    saved: Blobs,
    in_part: bool,
) -> dict[int, str]:
    """From the version that was committed. With `in_part`, also from those it was staged from."""
    origins: dict[int, str] = {}
    last = recent and (text if recent[0].blob == blob else saved.text(recent[0].blob))
    if last and last.keys == text.keys:
        exact = recent[0].origins(len(text))
        return {number: exact[number] for number in wanted}
    saved.load(version.blob for version in recent if in_part)
    texts = [(v, known) for v in recent if in_part and (known := saved.text(v.blob))]
    for version, known in sorted(texts, key=lambda pair: pair[1].keys != text.keys):
        if not (rest := wanted - origins.keys()):
            break
        theirs = version.origins(len(known))
        for was, now in unchanged(hunks(known, text), len(known)):
            # A `}` or a blank line that agrees all alone does so by chance.
            if known.keys == text.keys or text.weight(now):
                origins |= {n: theirs[n - now.start + was.start] for n in rest.intersection(now)}
    return origins


def _from_claims(
    repo: Repo, claims: Claims, known: list[Claim], commit: Commit, target: Target, wanted: set[int]
) -> dict[int, str]:
    if not known or not wanted:
        return {}
    rewrites = Rewrites(claims, known)
    some = rewrites.candidates(target)
    outside = unmerged(repo, some, commit.id)
    return rewrites.origins(target, wanted, [claim for claim in some if claim.commit in outside])


def _in_others(repo: Repo, commit: Commit, path: str, text: Text) -> set[int]:
    blobs, found = Blobs(repo), set()
    for parent in commit.parents[1:]:
        if other := blobs.text(f"{parent}:{path}"):
            changed = {number for hunk in hunks(other, text) for number in hunk.new}
            found |= set(range(1, len(text) + 1)) - changed
    return found
