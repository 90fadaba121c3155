"""Random changes, made both as tool calls and as commits, and taken back in both ways."""

import os
import random
import shutil
from collections import Counter

from gitsentry.changes import timeline
from gitsentry.changes.revert import revert
from gitsentry.changes.settle import settle_changes
from gitsentry.ops.restore import undo
from tests.changes.agents import Agent
from tests.changes.histories import STANDARD_LIBRARY, corpus
from tests.sandbox import Sandbox


def files(box):
    found = (p for p in box.path.rglob("*") if p.is_file() and ".git" not in p.parts)
    return {str(p.relative_to(box.path)): (p.read_bytes(), os.access(p, os.X_OK)) for p in found}


def change(box, rng, number):
    def paragraphs(count):
        return [f"{line}\n" for _ in range(count) for line in rng.choice(code)]

    code = corpus(STANDARD_LIBRARY, "*.py")
    names = sorted(name for name in files(box) if name.endswith(".txt"))
    kind = rng.choice(["edit"] * 6 + ["new", "delete", "rename", "binary", "mode"])
    if kind == "new" or len(names) < 3:
        box.write({f"d{number % 2}/new{number}.txt": "".join(paragraphs(10))})
        return
    name = rng.choice(names)
    if kind == "edit":
        lines = box.read(name).splitlines(keepends=True)
        at = rng.randrange(len(lines))
        lines[at : at + rng.randrange(4)] = paragraphs(1)[: rng.randint(1, 4)]
        box.write({name: "".join(lines)})
    elif kind == "delete":
        (box / name).unlink()
    elif kind == "rename":
        (box / name).rename(box / f"renamed{number}.txt")
    elif kind == "binary":
        box.write({"data.bin": b"\0" + rng.randbytes(20)})
    else:
        (box / name).chmod((box / name).stat().st_mode ^ 0o111)


def disagreements(folder, seed, steps=12):
    rng, box = random.Random(seed), Sandbox.create(folder / "repo")
    for number in range(3):
        change(box, rng, number)
    box.commit({})
    agent, commits = Agent(box, "session"), {}
    for number in range(3, 3 + steps):
        call = agent.bash("./step", lambda n=number: [change(box, rng, 2 * n + k) for k in (0, 1)])
        if box.git("status", "--porcelain"):
            commits[call] = box.commit({})
    project, present, found = box.project(), files(box), Counter()
    settle_changes(project)
    twin = Sandbox(shutil.copytree(box.path, folder / "twin", ignore=lambda *_: ["sentry"]))
    for call, commit in commits.items():
        twin.git("reset", "-q", "--hard", box.git("rev-parse", "HEAD"))
        options = ("-c", "merge.directoryRenames=false", "revert", "-n", commit)
        conflict = twin.run("git", *options, code=None).returncode != 0
        result = revert(project, timeline.named(project, call))
        agrees = bool(result.conflicts) == conflict
        agrees = agrees and files(box) == (present if conflict else files(twin))
        found.update(["agreed" if agrees else "disagreed", *["conflicts"] * conflict])
        if result.saved:
            undo(project)
    return found
