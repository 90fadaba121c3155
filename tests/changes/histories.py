"""Seeded histories in which the true author of every line is known.

Two agents and a person edit real code and rewrite the history with real git. A twin repository
goes through the same steps with its author written on every line, and so holds the truth.
"""

import itertools
import random
import sysconfig
from collections import Counter
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from gitsentry.brain.kinds import for_team
from gitsentry.changes.blame import blame
from gitsentry.changes.settle import settle
from gitsentry.savepoints import points
from gitsentry.savepoints.checkpoint import checkpoint
from tests.changes.agents import Agent
from tests.sandbox import Sandbox

PERSON = "person"
TAG = " \x1f"
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Diverged(Exception):
    """Git merged the twins differently, since one has repeated lines, so the truth is lost."""


@cache
def corpus(folder, pattern):
    """Paragraphs of real code, each with the blank line after it."""
    found = []
    for path in sorted(Path(folder).glob(pattern))[:80]:
        for text in path.read_text(errors="replace").split("\n\n"):
            lines = [line.rstrip() for line in text.strip("\n").split("\n")]
            if len(lines) <= 15 and all(line.isascii() and len(line) < 200 for line in lines):
                found.append([*lines, ""])
    return found


def plain(tagged):
    return "".join(line.partition(TAG)[0] + "\n" for line in tagged)


class History:
    def __init__(self, folder, seed, code=(STANDARD_LIBRARY, "*.py")):
        self.folder, self.rng, self.code = Path(folder), random.Random(seed), corpus(*code)
        self.real, self.twin = (Sandbox.create(self.folder / name) for name in ("real", "twin"))
        self.numbers, self.done = itertools.count(), Counter()
        for name in ("a.src", "b.src", "lib/c.src"):
            self.put(name, [line for _ in range(14) for line in self.paragraph(PERSON)])
        self.commit(PERSON)
        self.agents = {name: Agent(self.real, name) for name in ("agent-a", "agent-b")}

    def play(self, rounds):
        ways = [self.amend, self.rebase, self.cherry_pick, self.squash, self.server_squash]
        ways += [self.rename, self.reindent, self.stash, self.stage_part, self.thin, self.merge]
        for way in self.rng.sample(ways, rounds):
            self.edits()
            self.commit()
            way()
            self.done[way.__name__] += 1
            self.check_twins()
        self.edits()

    def score(self):
        """Lines that are right, wrongly credited to an agent, and missed: here, and in a clone."""
        found = self.compare(self.real)
        self.commit()
        settle(self.real.project())
        self.real.git("clone", "-q", "--no-local", "--single-branch", ".", self.folder / "clone")
        clone = Sandbox(self.folder / "clone")
        records = self.real.project().catalog.find(kinds=["lines"])
        for record in reversed(records):
            clone.project().ledger.append(for_team(record) or record, clean=True)
        return found + self.compare(clone)

    def compare(self, box):
        found, project = Counter(), box.project()
        for name in self.files():
            for line, tagged in zip(blame(project, name).lines, self.get(name), strict=True):
                text, _, tag = tagged.partition(TAG)
                truth, said = tag.split()[0], line.step.session if line.step else PERSON
                verdict = "right" if said == truth else "missed" if said == PERSON else "wrong"
                found.update([verdict, "lines", *["by agents"] * (truth != PERSON)])
                if verdict != "right":
                    found[verdict, box.path.name, name, line.number, text, truth, said] += 1
        return found

    def files(self):
        return sorted(str(p.relative_to(self.twin.path)) for p in self.twin.path.rglob("*.src"))

    def get(self, name):
        return self.twin.read(name).split("\n")[:-1]

    def put(self, name, tagged):
        self.twin.write({name: "".join(line + "\n" for line in tagged)})
        self.real.write({name: plain(tagged)})

    def check_twins(self):
        if any(self.real.read(name) != plain(self.get(name)) for name in self.files()):
            raise Diverged

    def tagged(self, text, who):
        return f"{text}{TAG}{who} {next(self.numbers)}"

    def paragraph(self, who):
        return [self.tagged(line, who) for line in self.rng.choice(self.code)]

    def anyone(self):
        return self.rng.choice([PERSON, *self.agents])

    def act(self, who, command, effect):
        if who == PERSON:
            effect()
        else:
            self.agents[who].bash(command, effect)

    def git(self, *args, who=None):
        """In both. Returns whether it worked in both."""
        codes = []

        def run():
            codes.extend(b.run("git", *args, code=None).returncode for b in (self.real, self.twin))

        self.act(who or self.anyone(), f"git {' '.join(args)}", run)
        return not any(codes)

    def commit(self, who=None, *options):
        self.git("add", "-A", who=PERSON)
        if who != PERSON and self.rng.random() < 0.7:  # the pre-commit hook
            checkpoint(self.real.project(), reason="commit")
        self.git("commit", "-q", "--allow-empty", "-m", f"c{next(self.numbers)}", *options, who=who)

    def edits(self, most=5):
        for _ in range(self.rng.randint(2, most)):
            self.edit(self.anyone())

    def edit(self, who):
        rng = self.rng
        name = rng.choice(self.files()) if rng.random() < 0.93 else f"n{next(self.numbers)}.src"
        old = self.get(name) if name in self.files() else []
        texts = [line.partition(TAG)[0] for line in old]
        breaks = [0, *(n + 1 for n, text in enumerate(texts) if not text)]
        new, at = list(old), rng.randrange(len(old) or 1)
        kind = rng.choice(["add"] * 4 + ["line", "repeat", "change", "change", "delete", "move"])
        if kind == "add" or len(breaks) < 5:
            at = rng.choice(breaks)
            new[at:at] = self.paragraph(who)
        elif kind == "line":
            new.insert(at, self.paragraph(who)[0])
        elif kind == "repeat":  # a line that the file already has, by someone else perhaps
            text = rng.choice([text for text in texts if text])
            if text.strip() not in (near.strip() for near in texts[max(at - 1, 0) : at + 1]):
                new.insert(at, self.tagged(text, who))
        elif kind == "change":
            new[at] = self.tagged(f"{texts[at]} + v{rng.randrange(1000)}", who)
        else:
            first = rng.randrange(len(breaks) - 1)
            start, stop = breaks[first : first + 2]
            del new[start:stop]
            if kind == "move":
                at = rng.choice([n for n in breaks if n <= start])
                new[at:at] = old[start:stop]
        self.write(who, name, old, new)

    def write(self, who, name, old, new):
        if who == PERSON:
            return self.put(name, new)
        agent, how = self.agents[who], self.rng.choice(["Edit", "Edit", "Write", "Bash"])
        if self.rng.random() < 0.3:
            agent.prompt()
        if how == "Bash":
            return agent.bash("python tools/change.py", lambda: self.put(name, new))
        if how == "Write" or not old:
            tool = agent.begin("Write", file_path=name, content=plain(new))
        else:
            same = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            head = same[0][2] if same[0][0] == "equal" else 0
            tail = len(old) - same[-1][1] if same[-1][0] == "equal" else 0
            while True:  # as a client does, it asks for old text that is in the file once
                head, tail = max(head - 1, 0), max(tail - 1, 0)
                was, now = (plain(side[head : len(side) - tail]) for side in (old, new))
                if was and plain(old).count(was) == 1:
                    break
            tool = agent.begin("Edit", file_path=name, old_string=was, new_string=now)
        self.put(name, new)
        return agent.end(tool)

    def branch(self):
        """Some commits on a new branch, and some on main. Leaves main checked out."""
        name = f"topic{next(self.numbers)}"
        self.git("checkout", "-q", "-b", name)
        for _ in range(self.rng.randint(1, 3)):
            self.edits(3)
            self.commit()
        self.git("checkout", "-q", "main")
        self.edits(2)
        self.commit()
        return name

    def give_up(self, operation=""):
        if operation:
            self.git(operation, "--abort", who=PERSON)
        self.git("checkout", "-q", "-f", "main", who=PERSON)
        self.git("reset", "-q", "--hard", who=PERSON)
        self.done["conflicts"] += 1

    def amend(self):
        self.edits(3)
        self.commit(None, "--amend")

    def rebase(self):
        name = self.branch()
        if not self.git("rebase", "-q", "main", name):
            return self.give_up("rebase")
        self.git("checkout", "-q", "main")
        return self.git("merge", "-q", name)

    def merge(self):
        if not self.git("merge", "-q", "--no-edit", self.branch()):
            self.give_up()

    def cherry_pick(self):
        if not self.git("cherry-pick", self.branch()):
            self.give_up("cherry-pick")

    def squash(self):
        name = self.branch()
        if not self.git("merge", "-q", "--squash", name):
            return self.give_up()
        self.commit()
        return self.git("branch", "-D", name)

    def server_squash(self):
        """In a clone that knows nothing of gitsentry, as a hosting service does it."""
        name, servers, codes = self.branch(), [], []
        for box in (self.real, self.twin):
            box.git("clone", "-q", ".", path := f"{box.path}-{name}")
            servers.append(server := Sandbox(path))
            codes.append(server.run("git", "merge", "--squash", f"origin/{name}", code=None))
        if any(done.returncode for done in codes):
            return self.give_up()
        for box, server in zip((self.real, self.twin), servers, strict=True):
            author = "--author=Server <server@example.invalid>"
            server.git("commit", "-q", "--allow-empty", author, "-m", "Squashed (#1)")
            box.git("config", "remote.origin.url", server.path)
        self.git("pull", "-q", "origin", "main")
        return self.git("branch", "-D", name)

    def rename(self):
        self.edits(2)
        self.git("add", "-A", who=PERSON)
        self.git("mv", self.rng.choice(self.files()), f"moved{next(self.numbers)}.src")

    def reindent(self):
        def run():
            for name in self.files():
                parts = (line.partition(TAG) for line in self.get(name))
                self.put(name, [t.replace("    ", "\t") + TAG + tag for t, _, tag in parts])

        self.edits(2)
        self.act(self.anyone(), self.rng.choice(["black .", "make fmt", "./tidy.sh"]), run)

    def stash(self):
        self.edits()
        self.git("stash", "-q", "-u")
        self.edits(2)
        self.commit()
        if not self.git("stash", "pop", "-q"):
            self.give_up()
            self.git("clean", "-fdq", who=PERSON)

    def stage_part(self):
        self.edits(6)
        for name in self.twin.git("diff", "--name-only").split("\n"):
            if not name:
                continue
            old, new = self.twin.git("show", f":{name}").split("\n"), self.get(name)
            staged = []
            for _, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                staged += new[c:d] if self.rng.random() < 0.5 else old[a:b]
            if len(set(staged)) == len(staged):  # half a move would leave a copy
                for box, text in (
                    (self.real, plain(staged)),
                    (self.twin, "\n".join([*staged, ""])),
                ):
                    blob = box.git("hash-object", "-w", "--stdin", input=text)
                    box.git("update-index", "--cacheinfo", f"100644,{blob},{name}")
        self.edits(2)
        self.git("commit", "-q", "--allow-empty", "-m", f"part{next(self.numbers)}")

    def thin(self):
        """As upkeep does a month later."""
        self.edits()
        project = self.real.project()
        settle(project)
        with project.store.lock():
            points.delete(project, points.list_points(project)[1:])
        project.store.collect()
