"""Following the origin of each line through the changes of a worktree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gitsentry.changes import database, history, timeline, versions
from gitsentry.changes.blobs import Blobs, describe
from gitsentry.changes.carry import Carried, carry
from gitsentry.changes.claims import Claims
from gitsentry.changes.lines import Text, pairs
from gitsentry.changes.matching import Block, Source, assign, blocks, seeds
from gitsentry.changes.model import AUTHORED, Change, FileChange
from gitsentry.changes.versions import Removal, Statement
from gitsentry.git.loose import object_id
from gitsentry.project import Project

# The letters and digits that a block needs in order to count as moved, and not as typed again:
_UNIQUE = 8  # one line that the file has once, before and after
_MOVED = 20  # within one change, as for `git blame -M`
_PASTED = 40  # from an earlier change, in at least three lines
_BATCH = 100


@dataclass
class _Edit:
    file: FileChange
    old: Text
    new: Text
    before: list[str]  # the origins of `old`
    carried: Carried
    asked_history: bool = False

    def removed(self) -> Source:
        return versions.removed_source(self.old, self.before, self.carried.removed)


class Tracker:
    def __init__(self, project: Project, worktree: str, claims: Claims) -> None:
        self._project, self._worktree, self._claims = project, worktree, claims
        self._cursor = f"lines {worktree}"
        self._waiting: list[tuple[int, Change]] = []
        self._done = database.cursor(project, self._cursor) or 0
        self._blobs = Blobs(project.store.git)

    def advance(self, order: float = float("inf")) -> None:
        """Follow the changes that began before the save point with this `order`."""
        while self._refill() and self._waiting[-1][1].since < order:
            self._done, change = self._waiting.pop()
            statements = [*self._follow(self._done, change)]
            moved = database.move_cursor(self._cursor, self._done)
            database.execute(self._project, [*statements, moved])

    def _refill(self) -> bool:
        if not self._waiting:
            self._waiting = timeline.after(self._project, self._worktree, self._done, _BATCH)[::-1]
            self._blobs = Blobs(self._project.store.git)
            small = (c for _, c in self._waiting if c.step and len(c.files) < 10)
            self._blobs.load(_blobs_of([f for c in small for f in c.files if not f.ignored]))
        return bool(self._waiting)

    def _follow(self, number: int, change: Change) -> Iterator[Statement]:
        project = self._project
        files = [file for file in change.files if not file.ignored]
        last = {f.path: versions.recent(project, self._worktree, f.old_path)[:1] for f in files}
        # A checkout of thousands of files that no agent has touched is not read.
        if len(files) > _BATCH and not any(file.manner in AUTHORED for file in files):
            files = [file for file in files if last[file.path]]
        blobs = self._blobs if len(files) < 10 else Blobs(project.store.git)
        blobs.load(_blobs_of(files))
        edits = []
        for file in files:
            old, new = blobs.text(file.old_blob), blobs.text(file.new_blob)
            if old is None or new is None:
                continue
            known = next((v for v in last[file.path] if v.blob == file.old_blob), versions.NONE)
            before = known.origins(len(old))
            edits.append(_Edit(file, old, new, before, carry(old, before, new, file.manner)))
        sources = {edit.removed(): edit for edit in edits if edit.carried.removed}
        for edit in edits:
            origins = self._origins(number, change, edit, sources)
            if any(origins) or last[edit.file.path] or self._has_versions(edit.file):
                place = (self._worktree, edit.file.path, edit.file.new_blob, change.since)
                yield versions.add(*place, origins)
                borrowed = self._claims.steps.keys() & origins
                yield from (versions.add_step(self._claims.steps[id]) for id in borrowed)
        for source, edit in sources.items():
            if any(source.origins) or edit.file.manner in AUTHORED:
                shelved = any(source.origins) and self._is_shelved(change, edit)
                cut = edit.file.manner != "fetched" and change.head == change.new_head
                yield from versions.add_removal(edit.file.old_path, source, shelved, cut)
        if change.step:
            yield versions.add_step(change.step)

    def _has_versions(self, file: FileChange) -> bool:
        return bool(file.was and versions.recent(self._project, self._worktree, file.path))

    def _origins(
        self, number: int, change: Change, edit: _Edit, sources: dict[Source, _Edit]
    ) -> list[str]:
        file, new = edit.file, edit.new
        if file.manner == "generated" and self._came_back(number, file):
            file = file._replace(manner="fetched")
        brought = file.manner in ("moved", "fetched") and file.new and not file.was
        if brought and (known := versions.with_content(self._project, file.path, file.new_blob)):
            return known.origins(len(new))
        if file.was and self._ask_history(change, edit):
            edit.carried = carry(edit.old, edit.before, new, file.manner)
        origins, wanted = list(edit.carried.origins), set(edit.carried.added)
        for was, now in edit.carried.reflowed:
            self._ask_history(change, edit)
            authors = {edit.before[n] for n in was if edit.old.weight(range(n, n + 1))}
            origins[now.start : now.stop] = [self._common(authors)] * len(now)
        found = self._moved(change, edit, wanted, sources) if wanted and sources else {}
        if rest := wanted - found.keys():
            found |= self._returned(file, new, rest)
        author = change.id if change.step and file.manner in AUTHORED else ""
        for line in wanted:
            origins[line] = found.get(line, author)
        return origins

    def _came_back(self, number: int, file: FileChange) -> bool:
        """A script that leaves a file as it once was has put it back, unless a restore undid it."""
        ended = timeline.replaced(self._project, self._worktree, file.path, file.new_blob, number)
        return ended is not None and ended.cause != "restore"

    def _common(self, authors: set[str]) -> str:
        """Lines that were joined keep an origin only if one session wrote them all."""
        if len(authors) == 1 or "" in authors:
            return min(authors)
        steps = versions.steps(self._project, authors).values()
        one = len(steps) == len(authors) and len({step.session for step in steps}) == 1
        return max(steps, key=lambda step: step.time).change if one else ""

    def _moved(
        self, change: Change, edit: _Edit, wanted: set[int], sources: dict[Source, _Edit]
    ) -> dict[int, str]:
        """The lines that this very change took from somewhere else."""
        new, starts = edit.new, seeds(edit.new, wanted)
        counts = Counter(new.keys)

        def is_move(block: Block, source: _Edit) -> bool:
            weight = sum(new.weight(range(n, n + 1)) for n in block.taken)
            keys = (new.keys[n] for n in block.taken if new.weight(range(n, n + 1)))
            unique = source is edit and any(counts[k] == edit.old.keys.count(k) == 1 for k in keys)
            if edit.file.manner in ("moved", "fetched"):
                return weight >= _MOVED or (
                    weight > 0 and block.is_whole and (unique or len(block.span) > 1)
                )
            if source is not edit and len(sources) > 1 and len(block.taken) < 3:
                return False  # the same small edit in many files
            paragraph = source is edit and block.is_whole and len(block.taken) >= 3
            return weight >= (1 if paragraph else _UNIQUE if unique else _MOVED)

        found = [
            block
            for source, origin in sources.items()
            for block in blocks(new, wanted, starts, source)
            if is_move(block, origin)
        ]
        for source in {block.source for block in found}:
            if self._ask_history(change, sources[source]):
                source.origins = sources[source].removed().origins
        return assign(found)

    def _returned(self, file: FileChange, new: Text, wanted: set[int]) -> dict[int, str]:
        """The lines that an earlier change removed: by a stash, an undo or a cut."""
        starts = seeds(new, wanted)

        def is_back(block: Block, removal: Removal) -> bool:
            weight = sum(new.weight(range(n, n + 1)) for n in block.taken)
            in_place = removal.here and len(block.span) > len(block.taken)
            credited = any(block.source.origins[n + block.shift] for n in block.taken)
            if file.manner in AUTHORED and credited and not removal.shelved and removal.here:
                return False  # an agent that writes lost lines again is their author
            if removal.cut and weight >= _PASTED and len(block.taken) >= 3:
                return True
            if file.manner == "typed":
                return in_place and weight >= _UNIQUE and not credited
            given_back = removal.shelved or file.manner in ("moved", "fetched")
            whole = (
                block.is_whole and (in_place or weight >= _UNIQUE) and new.weight(block.span) > 0
            )
            return given_back and removal.here and (whole or weight >= _MOVED)

        return assign(
            block
            for removal in versions.removals(self._project, file.path)
            for block in blocks(new, wanted, starts, removal.source)
            if is_back(block, removal)
        )

    def _is_shelved(self, change: Change, edit: _Edit) -> bool:
        if edit.file.manner == "typed" or change.cause == "restore":
            return False
        repo, content = self._project.repo, edit.old.content
        spellings = (content, content.replace(b"\r\n", b"\n"))
        ids = {object_id("blob", spelling, repo.object_format) for spelling in spellings}
        committed = f"{change.head}:{edit.file.old_path}"
        found = describe(repo, [*ids, committed] if change.head else [*ids])
        if not (held := ids & found.keys()) or found.get(committed, [""])[0] in ids:
            return False
        if change.new_head in ("", change.head):
            return True
        # Git also has it if it was committed meanwhile, and then it was not put aside.
        since = [f"^{change.head}"] if change.head else []
        search = ("log", "-1", "--format=%H", "--ignore-missing", f"--find-object={min(held)}")
        return not repo.text(*search, change.new_head, *since, "--")

    def _ask_history(self, change: Change, edit: _Edit) -> bool:
        """Lines that leave their place are lost to `git blame`, so their origins go with them.

        Returns whether that told anything new.
        """
        repo, path = self._project.repo, edit.file.old_path
        if edit.asked_history or not change.head or not self._claims.under([path]):
            return False
        edit.asked_history = True
        if not (committed := Blobs(repo).text(f"{change.head}:{path}")):
            return False
        origins = history.origins_of(history.start_blame(repo, path, change.head))
        history.credit(repo, self._claims, origins, change.head, path, committed)
        known = {o.lines[n]: step.change for o in origins for n, step in o.steps.items()}
        for now, was in pairs(committed, edit.old).items():
            edit.before[now] = edit.before[now] or known.get(was, "")
        return bool(known)


def _blobs_of(files: Sequence[FileChange]) -> Iterator[str]:
    return (blob for file in files for blob in (file.old_blob, file.new_blob))
