"""The resident's life: one call at a time, then what that call put off, then its own jobs."""

import gc
import json
import os
import select
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from gitsentry.base import clock, disk
from gitsentry.base.watcher import Unwatchable
from gitsentry.brain import store
from gitsentry.hosts.entry import hook_for
from gitsentry.project import Project, residence, safe_description, warm
from gitsentry.resident.caller import Stage, perform
from gitsentry.resident.code import Code
from gitsentry.resident.door import Door
from gitsentry.resident.edits import Edits
from gitsentry.resident.jobs import JOBS
from gitsentry.resident.request import DECLINED, Request, parse
from gitsentry.savepoints.watched import StoreWatch

_TICK = 2  # seconds between looks at whether the repository is still there
_IN_USE = 30  # seconds after a call in which another installation does not take over
_EDITS_PROLONG = 12 * 3600  # seconds after the last call; a program's output looks like edits too
_RETRY = 300  # seconds until a job that failed runs again
_MOST_TREES = 16


class Server:
    def __init__(self, project: Project, door: Door, code: Code) -> None:
        self._project = project
        self._door = door
        self._code = code
        self._address = disk.stamp(residence.address_file(project))
        self._stage = Stage()
        mask = os.umask(0o077)
        self._own = Request(sys.executable, "/", [], mask, dict(os.environ), b"")
        self._warm = warm.current = warm.Warm()
        self._warm.used = self._watch
        self._trees: dict[str, Edits] = {}
        self._jobs = dict.fromkeys(JOBS, 0.0)  # when each is due
        self._active = self._called = self._checked = time.monotonic()
        self._idle = project.settings.get(residence.IDLE)
        self._started = clock.iso()
        self._published: object = None
        self._calls = 0
        self._leaving = False
        self._store: StoreWatch | None = None
        self._blind = ""
        try:
            self._store = store.watches[project.store.path] = StoreWatch(project.home)
        except Unwatchable as error:
            self._blind = str(error)
        self._watch(project)
        self._publish()

    def run(self) -> None:
        while not self._leaving and self._is_at_home():
            if slot := self._door.next_caller():
                with self._door.busy():
                    self._take(slot)
            elif (chore := self._due()) is not None:
                with self._door.busy():
                    self._stage.set_for(self._own)
                    chore()
                    self._finish()
            elif time.monotonic() - self._active > self._idle:
                return
            else:
                self._wait()

    def _take(self, slot: str) -> None:
        try:
            request = parse(self._door.request(slot))
            self._stage.set_for(request)
            hook = hook_for(request.words) if self._serves(request) else None
        except (ValueError, OSError):
            hook = None
        if not hook:
            if self._leaving:  # first, so that the caller starts the next one
                disk.remove(residence.address_file(self._project))
            self._door.answer(slot, DECLINED)
            return
        self._door.answer(slot, perform(hook, request.stdin))
        self._calls += 1
        self._finish()
        if request.words != ["statusline"]:  # a status line is drawn when nobody works, too
            self._active = self._called = time.monotonic()
            for tree in self._trees.values():
                tree.look_soon()

    def _serves(self, request: Request) -> bool:
        if os.path.dirname(request.python) != os.path.dirname(sys.executable):
            self._leaving = time.monotonic() - self._called > _IN_USE
            return False
        self._leaving = self._code.changed() or not self._is_enabled()
        return not self._leaving

    def _is_enabled(self) -> bool:
        settings = self._project.settings
        settings.reload()
        with suppress(Exception):  # the hook reports a configuration that cannot be read
            self._idle = settings.get(residence.IDLE)
            return settings.get(residence.ENABLED)
        return True

    def _is_at_home(self) -> bool:
        """False once the repository is deleted or moved, or the process is told to stop."""
        address = disk.stamp(residence.address_file(self._project))
        return address[:3] == self._address[:3] and os.path.isdir(self._door.folder)

    def _finish(self) -> None:
        while self._warm.put_off and os.path.isdir(self._project.store.path):
            self._attempt(*self._warm.put_off.pop(0))
        os.chdir("/")  # so that no folder stays in use

    def _attempt(self, project: Project, what: str, work: Callable[[], object]) -> None:
        try:
            work()
            project.clear_fault(what)
        except Exception as error:
            if self._is_at_home() and os.path.isdir(project.repo.git_dir):
                with suppress(OSError):  # the disk may be what failed
                    project.report_fault(what, safe_description(error, project))

    def _due(self) -> Callable[[], None] | None:
        now = time.monotonic()
        if now - self._checked > _TICK:
            self._checked = now
            self._door.free_abandoned()
            self._publish()
        for name, due in self._jobs.items():
            if due <= now:
                return partial(self._attempt, self._project, name, partial(self._run_job, name))
        for tree in self._trees.values():
            if tree.due is not None and tree.due <= now:
                save = partial(self._save_edits, tree)
                return partial(self._attempt, self._project, "saving your edits", save)
        return None

    def _run_job(self, name: str) -> None:
        self._jobs[name] = time.monotonic() + _RETRY  # should it fail
        if (pause := JOBS[name](warm.covering(self._project.repo.root))) is not None:
            self._jobs[name] = time.monotonic() + pause
        else:
            del self._jobs[name]
            gc.freeze()  # what it loaded stays, and need not be looked through again

    def _save_edits(self, tree: Edits) -> None:
        if self._code.changed() or not self._is_enabled():
            self._leaving = True
            return
        tree.due = time.monotonic() + _TICK
        project = warm.covering(tree.root) if os.path.lexists(f"{tree.root}/.git") else None
        if not project or (project.repo.root, project.home) != (tree.root, self._project.home):
            self._trees.pop(tree.root).close()
        elif tree.save(project):
            self._active = min(time.monotonic(), self._called + _EDITS_PROLONG)

    def _wait(self) -> None:
        quiet = [tree for tree in self._trees.values() if tree.due is None and not tree.fault]
        dues = [*self._jobs.values(), *(t.due for t in self._trees.values() if t.due is not None)]
        pause = min([_TICK, *(due - time.monotonic() for due in dues)])
        ready = select.select([self._door.bell, *map(Edits.fileno, quiet)], [], [], max(pause, 0))
        for tree in quiet:
            if tree.fileno() in ready[0]:
                tree.look_soon()

    def _watch(self, project: Project) -> None:
        root = project.repo.root
        is_new = project.home == self._project.home and root not in self._trees
        if is_new and len(self._trees) < _MOST_TREES:
            self._trees[root] = Edits(project, self._store)

    def _publish(self) -> None:
        """For `status` and `doctor`."""
        faults = {root: self._blind or tree.fault for root, tree in self._trees.items()}
        unwatched = {root: fault for root, fault in faults.items() if fault}
        report = {"started": self._started, "calls": self._calls, "unwatched": unwatched}
        if report != self._published:
            self._published = report
            with suppress(OSError):
                path = os.path.join(self._door.folder, residence.REPORT)
                disk.write_atomic(path, json.dumps(report).encode(), durable=False)
