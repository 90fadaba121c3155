"""An agent, a person, a clock and a failing disk at work on one project, through the real hooks."""

import gc
import random
import shlex
import time
from contextlib import suppress

from gitsentry.base.errors import Refused, SentryError
from gitsentry.brain.repair import repair as repair_ledger
from gitsentry.hosts import claude
from gitsentry.hosts.pipeline import answer_agent
from gitsentry.ops.erasure import erase
from gitsentry.ops.lost import lost
from gitsentry.ops.restore import restore, undo
from gitsentry.project import Project
from gitsentry.savepoints import integrity, maintenance, points
from gitsentry.savepoints.workspace import mend
from tests.sandbox import Sandbox
from tests.savepoints.damage import HARMS, harm
from tests.state_machine.model import DAY, Model, listing, plain_files

STEPS = 100
WEIGHTS = {
    "person_edits": 26,
    "agent_writes": 12,
    "agent_runs": 14,
    "script": 8,
    "worktree": 3,
    "clock_jumps": 5,
    "upkeep": 3,
    "damage": 3,
    "doctor": 0.5,
    "remember": 2,
    "erase": 1,
    "sync": 0.7,
    "bring_back": 3,
    "undo": 2,
    "find_lost": 1.5,
    "project_gc": 0.5,
}
PATHS = [
    *("a", "d/b", "d/e/f", "é x", "src/app.py", "README.md", "notes/thesis.md", "tmp/plan.md"),
    *(".env", "dev.db", "local/old", "local/deep/new", "out/run1/results.csv"),
]
IGNORED = ".env\n*.db\nlocal/\nout/\ntmp/\n"
COMMANDS = [
    *("rm -f {path}", "rm -rf {top}", "echo {line} > {path}", "mv {path} {other}"),
    *("cp {path} {other}", "git clean -fd", "git clean -fdx", "git clean -fdX -- local/old"),
    *("git reset --hard", "git reset --hard HEAD~1", "git reset --hard && git clean -fd"),
    *("git checkout -- .", "git stash -u", "git stash pop", "git add -A", "git add -f {path}"),
    *("git add -A && git commit -m step", "git commit -a --amend -m again"),
    "ls local | xargs -I{{}} rm -f local/{{}}",
]
_TOO_LARGE = 5000


class Machine:
    def __init__(self, repo, other, seed, monkeypatch):
        self.repo, self.other, self.rng = repo, other, random.Random(seed)
        self.trees, self.model, self.steps = [repo], Model(), 0
        self.shift, self.harmed, self.notes = 0, False, []
        real = time.time
        monkeypatch.setattr(time, "time", lambda: real() + self.shift)
        repo.commit({".gitignore": IGNORED})
        repo.commit({"a": "so that HEAD~1 has the rules\n"})
        repo.git("config", "sentry.savepoints.max-file-size", str(_TOO_LARGE))
        self.tight = self.rng.random() < 0.2
        if self.tight:
            repo.git("config", "sentry.savepoints.max-disk", "3k")
        self._repos = {}
        self._note_commits(repo)

    def run(self):
        for name in self.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            self.steps += 1
            tree = self.repo if self.rng.random() < 0.6 else self.rng.choice(self.trees)
            print(self.steps, name, tree.path.name)
            getattr(self, name)(tree)
            self.model.note_reports(self.project(self.repo))
        self.doctor(self.repo)

    def project(self, tree):
        if tree not in self._repos:
            self._repos[tree] = tree.project().repo
        return Project(self._repos[tree])

    def line(self):
        return self.rng.randbytes(12).hex()

    def call(self, tree, name, arguments, act, also=()):
        """One tool call. A question is answered with yes."""
        print("   ", name, arguments)
        payload = {"session_id": "s1", "cwd": str(tree.path), "tool_name": name}
        payload |= {"tool_input": arguments, "tool_use_id": f"call{self.steps}"}
        project = self.project(tree)
        answer = answer_agent(claude.read(payload | {"hook_event_name": "PreToolUse"}), project)
        if answer.decision != "deny":
            for each in (tree, *also):
                self.model.saw(each, self.project(each))
            act()
            after = payload | {"hook_event_name": "PostToolUse", "tool_response": {}}
            answer_agent(claude.read(after), project)

    def bash(self, tree, command, also=()):
        def act():
            tree.run("sh", "-c", command, code=None)

        self.call(tree, "Bash", {"command": command}, act, also)
        if "commit" in command:
            self._note_commits(tree)

    def person_edits(self, tree):
        path, choice = self.rng.choice(PATHS), self.rng.random()
        print("   ", path, choice)
        if choice < 0.2:
            (tree / path).unlink(missing_ok=True)
        else:
            tree.write({path: self.line() * (_TOO_LARGE if choice > 0.97 else 1) + "\n"})

    def agent_writes(self, tree):
        path, text = self.rng.choice(PATHS), self.line() + "\n"
        arguments = {"file_path": str(tree / path), "content": text}
        self.call(tree, "Write", arguments, lambda: tree.write({path: text}))

    def agent_runs(self, tree):
        self.bash(tree, self._command())

    def script(self, tree):
        """The guard cannot see what this program does."""
        command = self._command()
        print("   ", command)
        self.call(
            tree, "Bash", {"command": "make tidy"}, lambda: tree.run("sh", "-c", command, code=None)
        )
        if "commit" in command:
            self._note_commits(tree)

    def worktree(self, _):
        if len(self.trees) == 1:
            self.repo.git("worktree", "add", "-q", "--detach", self.repo.path.parent / "task")
            self.trees.append(Sandbox(self.repo.path.parent / "task"))
            return
        task = self.trees[1]
        self.bash(self.repo, "git worktree remove --force ../task", also=[task])
        if not task.path.exists():
            self.trees.pop()

    def clock_jumps(self, _):
        self.shift += self.rng.choice([0.05, 1, 3, 3, 20, 100, 400, -1, -50]) * DAY

    def upkeep(self, tree):
        self.model.note_upkeep(self.tight)
        self._with_a_sound_ledger(lambda: maintenance.maintain(self.project(tree)))
        if self.project(tree).store.exists:
            self.model.check(self.project(tree))

    def damage(self, tree):
        if self.rng.random() < 0.3:  # so that the newest save point is packed too
            self.upkeep(tree)
        # Two faults at once can take a save point along with every trace that it existed.
        mend(self.project(self.repo))
        self.model.note_reports(self.project(self.repo))
        self.model.note_holders(self.project(self.repo))
        kinds = [
            *("store.git/objects/??/*", "store.git/objects/??/*", "store.git/objects/pack/*"),
            *("store.git/packed-refs", "store.git/refs/savepoints/*/*", "worktrees/*/*"),
            "history/*/pack/*",
        ]
        if found := sorted((self.repo / ".git/sentry").glob(self.rng.choice(kinds))):
            time.sleep(0.01)  # file times are coarse
            path, how = self.rng.choice(found), self.rng.choice(list(HARMS))
            print("   ", path.relative_to(self.repo.path), how)
            gc.collect()  # libgit2 maps packs, and dies if one is cut short under it
            harm(path, how)
            self.harmed = True

    def doctor(self, tree):
        project = self.project(tree)
        if not project.store.exists:
            return
        if found := integrity.problems(project):
            assert self.harmed, found
            mend(project, thorough=True)
            assert integrity.problems(project) == []
        assert not repair_ledger(project.ledger) or self.harmed
        self.model.check(project)

    def remember(self, _):
        self.notes.append(self.repo.note(self.line()))

    def erase(self, _):
        if self.notes:
            id = self.notes.pop()
            with suppress(*[SentryError] if self.harmed else []):  # damage may have taken it
                erase(self.repo.project(), [id])

    def sync(self, _):
        before, machine = plain_files(self.repo), self.rng.choice([self.repo, self.other])
        with suppress(*[SentryError] if self.harmed else []):
            machine.sync(checkpoints=self.rng.random() < 0.5)
        assert plain_files(self.repo) == before

    def project_gc(self, _):
        self.repo.git("reflog", "expire", "--expire=now", "--all")
        self.repo.git("gc", "-q", "--prune=now")

    def bring_back(self, tree):
        """Any file of any save point comes back, byte for byte."""
        mend(project := self.project(tree))
        if not (found := points.list_points(project)):
            return
        point = self.rng.choice(found)
        held = {p: b for p, b in listing(project, point.tree).items() if b in self.model.seen}
        if held:
            path = self.rng.choice(sorted(held))
            print("   ", point.id, path)
            self._restore(tree, point.id, path, self.model.seen[held[path]].content)

    def undo(self, tree):
        with suppress(Refused):
            if undo(self.project(tree), force=True).saved:
                self.model.saw(tree, self.project(tree))

    def find_lost(self, tree):
        found = [each for each in lost(self.project(tree)) if each.how == "deleted"]
        assert not [each.path for each in found if (tree / each.path).exists()]
        if found:
            each = self.rng.choice(found)
            print("   ", each.command)
            _, _, _, id, _, path = shlex.split(each.command)
            restore(self.project(tree), id, [path])
            assert (tree / each.path).stat().st_size == each.size

    def _restore(self, tree, id, path, content):
        before = plain_files(tree)
        result = restore(self.project(tree), id, [path])
        if len(before.get(path, b"")) > _TOO_LARGE:  # no save point holds it, so it must stay
            assert path in result.left_alone and plain_files(tree) == before
        else:
            assert plain_files(tree) == before | {path: content}

    def _command(self):
        path, other = self.rng.sample(PATHS, 2)
        words = {"path": path, "other": other, "top": path.split("/")[0], "line": self.line()}
        quoted = {name: shlex.quote(word) for name, word in words.items()}
        return self.rng.choice(COMMANDS).format(**quoted)

    def _note_commits(self, tree):
        self.model.committed.update(tree.git("ls-tree", "-r", "--object-only", "HEAD").split())

    def _with_a_sound_ledger(self, work):
        """Only `doctor --fix` rebuilds the brain branch, and git repacks no broken one."""
        try:
            work()
        except SentryError:
            assert self.harmed and repair_ledger(self.project(self.repo).ledger)
            work()
