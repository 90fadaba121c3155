"""Committing one session's work, and leaving everyone else's as it is, staged or not."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import Refused
from gitsentry.changes import database, reflog, timeline, unheld, versions
from gitsentry.changes.blobs import Blobs
from gitsentry.changes.lines import Text, is_text
from gitsentry.changes.model import AUTHORED, Change, FileChange
from gitsentry.changes.weave import Unsure, Weave
from gitsentry.git import status
from gitsentry.git.process import Git, GitError, nul_join, nul_split
from gitsentry.git.repo import Repo
from gitsentry.project import Project
from gitsentry.savepoints import points, trees

_LINK = "120000"
_UNSURE = (
    "HEAD moved and the session's lines were replaced between two save points, "
    "so they may belong to another branch"
)


class Committed(NamedTuple):
    commit: str | None  # None in a dry run
    files: list[str]
    left_out: dict[str, str]  # path -> why
    output: str  # git's, and its hooks'


class _Edit(NamedTuple):
    file: FileChange
    own: bool
    switched: bool  # git may have put other commits' files in place during it


def commit_session(
    project: Project, session: str, message: str, *, dry_run: bool = False
) -> Committed:
    """Through `git commit` on an index of its own, so every hook runs as usual."""
    repo = project.repo
    if operation := status.operation(repo):
        raise Refused(f"a {operation} is under way", "Finish it first, as git would ask.")
    if os.path.exists(lock := repo.index_file + ".lock"):
        raise Refused(f"git is busy: {lock} exists", "If no git is running, delete that file.")
    head = trees.entries(repo, "HEAD") if repo.head().commit else {}
    staged = _staged(repo)
    wanted: trees.Changes = {}
    restaged: trees.Changes = {}
    left_out = unheld.explained(_uncommitted(repo, unheld.of(project, "session", session)))
    newest = points.latest(project)
    for edits in _files_of(project, session, head):
        if newest and edits[-1].file.path in newest.skipped:  # its last known state is outdated
            left_out |= unheld.explained(_uncommitted(repo, [edits[-1].file.path]))
            continue
        work = _Work(project, session, edits)
        if reason := work.obstacle(head):
            left_out[edits[-1].file.path] = reason
            continue
        try:
            changes = {path: new for path, new in work.onto(head).items() if new != head.get(path)}
            if changes and any(staged.get(name) != head.get(name) for name in work.names):
                restaged |= {path: staged.get(path) for path in changes} | work.onto(staged)
            wanted |= changes
        except Unsure:
            left_out[edits[-1].file.path] = _UNSURE
    if not wanted:
        reasons = "".join(f"; {path}: {why}" for path, why in left_out.items())
        what = "that can be committed" if left_out else "uncommitted"
        raise Refused(f"session {session[:8]} has nothing {what} in this worktree{reasons}")
    if dry_run:
        return Committed(None, sorted(wanted), left_out, "")
    output = _commit(repo, wanted, message, first=not repo.head().commit)
    now = trees.entries(repo, "HEAD")  # a hook may have changed what was committed
    touched = {path for path in {*head, *now} if head.get(path) != now.get(path)}
    _stage(repo, {p: now.get(p) for p in touched if staged.get(p) == head.get(p)} | restaged)
    return Committed(repo.head().commit, sorted(touched), left_out, output)


class _Work:
    """What happened to one file, since the commit on which the session began."""

    def __init__(self, project: Project, session: str, edits: list[_Edit]) -> None:
        self._project, self._session, self._edits = project, session, edits
        self._last = edits[-1].file
        self.names = list(dict.fromkeys(n for e in edits for n in (e.file.old_path, e.file.path)))
        self._blobs = Blobs(project.store.git)
        self._blobs.load(blob for file, *_ in edits for blob in (file.old_blob, file.new_blob))

    def obstacle(self, head: trees.Files) -> str:
        root, folder = self._project.repo.root, self._last.path
        while folder := os.path.dirname(folder):
            if os.path.lexists(os.path.join(root, folder, ".git")):
                return f"it belongs to the repository in {folder}"
        if self._last.new and self._blobs.text(self._last.new_blob) is None:
            content = [edit.own for edit in self._edits if edit.file.old_blob != edit.file.new_blob]
            if any(content) and not content[-1] and self._last.new != head.get(self._last.path):
                return "it has no lines to choose from, and someone else changed it last"
        return ""

    def onto(self, base: trees.Files) -> trees.Changes:
        """What the session's edits make of HEAD or of the index."""
        was = next((name for name in reversed(self.names) if name in base), "")
        if not self._last.new:
            return {was: None} if was and self._edits[-1].own else {}
        renames = [edit for edit in self._edits if edit.file.was]
        path = self._last.path if not was or (renames and renames[-1].own) else was
        mode, _, blob = base.get(was, "").partition(" ")
        modes = [e.own for e in self._edits if e.file.old[:6] != e.file.new[:6]]
        if not mode or (modes and modes[-1]):
            mode = self._last.new[:6]
        if (content := self._content(was, blob)) is not None:
            named = () if mode == _LINK else (f"--path={path}",)
            blob = self._project.repo.text("hash-object", "-w", "--stdin", *named, input=content)
        return ({was: None} if was else {}) | {path: f"{mode} {blob}"} if blob else {}

    def _content(self, was: str, blob: str) -> bytes | None:
        """None if the session leaves it as it is."""
        repo, present = self._project.repo, self._blobs.text(self._last.new_blob)
        base = repo.run("cat-file", "--filters", f"--path={was}", blob) if blob else b""
        if present is None or not is_text(base) or self._last.new.startswith(_LINK):
            content = [edit.own for edit in self._edits if edit.file.old_blob != edit.file.new_blob]
            whole = (content and content[-1]) or (not blob and any(e.own for e in self._edits))
            return next(self._project.store.git.objects([self._last.new_blob])) if whole else None
        if b"\r\n" not in present.content and b"\r\n" in base:  # git would add them at checkout
            base = next(repo.objects([blob]))
        result = self._weave(present).applied_to(Text(base))
        created = any(edit.own and not edit.file.old for edit in self._edits)
        return result if result != base or (not blob and created and not present.content) else None

    def _weave(self, present: Text) -> Weave:
        weave: Weave | None = None
        own = whole = True
        for file, mine, switched in self._edits:
            old, new = self._blobs.text(file.old_blob), self._blobs.text(file.new_blob)
            if weave is None and old is not None:
                weave = Weave(old)
            own = own and mine
            if weave and new is not None:
                weave.edit(new, own=own, by_agent=file.manner in AUTHORED, switched=switched)
                own = True
            else:
                whole = False  # the save points between were thinned
        weave = weave or Weave(present)
        if not whole:
            weave.claim(self._own_lines(present))
        return weave

    def _own_lines(self, present: Text) -> list[int]:
        project = self._project
        last = versions.recent(project, points.worktree_key(project), self._last.path)[:1]
        origins = last[0].origins(len(present)) if last else []
        steps = versions.steps(project, origins)
        own = {id for id, step in steps.items() if step.session == self._session}
        return [number for number, id in enumerate(origins) if id in own]


def _files_of(project: Project, session: str, head: trees.Files) -> Iterator[list[_Edit]]:
    """For each file that the session changed and that git may commit, its edits in order."""
    worktree = points.worktree_key(project)
    if not (own := timeline.find(project, worktree=worktree, session=session)):
        return
    # From the commit on which it began, since it may have changed someone's uncommitted line.
    query = "SELECT since FROM heads WHERE worktree = ? AND head = ?"
    since = database.value(project, query, worktree, own[-1].head) or 0
    files: dict[str, list[_Edit]] = {}
    moves = reflog.moves(project.repo)
    switches, logged = reflog.switches(moves), {move.commit for move in moves}
    for change in reversed(timeline.find(project, worktree=worktree, since=since)):
        # HEAD may have left and come back. An `order` is a time in milliseconds.
        switched = any(change.since // 1000 <= at <= change.until // 1000 for at in switches)
        switched |= change.head != change.new_head and not logged >= {change.head, change.new_head}
        for file in change.files:
            edit = _Edit(file, _is_own(change, file, session), switched)
            files[file.path] = [*files.pop(file.old_path, ()), edit]
    files = {path: edits for path, edits in files.items() if any(edit.own for edit in edits)}
    ignored = project.repo.ignored([path for path in files if path not in head])
    for path, edits in files.items():
        clean = len({name for e in edits for name in (e.file.old_path, e.file.path)}) == 1
        if path not in ignored and not (clean and edits[-1].file.new == head.get(path, "")):
            yield edits


def _is_own(change: Change, file: FileChange, session: str) -> bool:
    return change.session == session and file.manner != "fetched"


def _uncommitted(repo: Repo, paths: list[str]) -> list[str]:
    if not paths:
        return []
    listing = repo.run(
        "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall"
    )
    dirty = {row[3:] for row in nul_split(listing)}
    return [path for path in paths if path in dirty]


def _staged(repo: Repo) -> trees.Files:
    rows = (row.split("\t", 1) for row in nul_split(repo.run("ls-files", "-z", "--stage")))
    return {path: about[:-2] for about, path in rows if not about.startswith("160000")}


def _stage(git: Git, changes: trees.Changes) -> None:
    gone: Sequence[str] = [path for path, entry in changes.items() if not entry]
    if gone:
        git.run("update-index", "--force-remove", "-z", "--stdin", input=nul_join(list(gone)))
    if rows := [f"{entry}\t{path}" for path, entry in changes.items() if entry]:
        git.run("update-index", "-z", "--index-info", input=nul_join(rows))


def _commit(repo: Repo, changes: trees.Changes, message: str, *, first: bool) -> str:
    index = f"{repo.index_file}.sentry-{os.getpid()}"
    # As in a shell: a hook that runs git in another repository must not inherit this one's.
    git = Git(repo.root, {"GIT_INDEX_FILE": index})
    try:
        with suppress(FileNotFoundError):  # a copy keeps what git knows of unchanged files
            shutil.copy2(repo.index_file, index)
        git.run("read-tree", *(["--empty"] if first else ["--reset", "HEAD"]))
        _stage(git, changes)
        running = git.start("commit", "--file=-")
        output = running.finish(os.fsencode(message))
    except GitError as error:
        raise Refused(f"git did not make the commit:\n{error.stderr}") from None
    finally:
        disk.remove(index)
    return (running.stderr + output).decode(errors="replace").strip()
