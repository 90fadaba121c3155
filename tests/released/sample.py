"""Makes the sample of a stored format: `python -m tests.released.sample tests/released/format-N`.

Run it once, when that format is released. A sample is never made again.
"""

import json
import os
import shutil
import sys
import tarfile

from benchmarks.timing import scratch
from tests.sandbox import ROOT, Sandbox
from tests.savepoints.helpers import state

KEY = "AGE-SECRET-" + "KEY-1" + "GFPYYSJZ" * 6 + "GFPQ4EGAEX"  # the byte 0x42, 32 times


def described(repo):
    files, index = state(repo)
    return {"files": {name: repr(content) for name, content in files.items()}, "index": index}


def use(repo):
    """Returns each save point's state."""
    repo.commit({"README.md": "# Demo\n", "pay.py": "one\n"}, "Start")
    repo.commit({"pay.py": "two\n"}, "A commit that only the store will keep")
    repo.write({"pay.py": "staged\n", "planned.txt": "soon\n"})
    repo.git("add", "pay.py")
    repo.git("add", "-N", "planned.txt")
    repo.write({"pay.py": "unstaged\r\n", "run.sh": "#!/bin/sh\n", "data/é.bin": b"\0\xff"})
    (repo / "run.sh").chmod(0o700)
    (repo / "link").symlink_to("pay.py")
    points = {repo.json("checkpoint", "-m", "before the wipe")["id"]: described(repo)}
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.git("clean", "-fdq")
    points[repo.json("checkpoint")["id"]] = described(repo)

    old = repo.json("remember", "Refunds go through the queue", "-k", "decision", "-f", "pay.py")
    repo.sentry("remember", "Refunds are sent at once", "--supersedes", old["id"], "--must-apply")
    repo.sentry("erase", repo.json("remember", "To be erased")["id"])
    repo.sentry("attempt", "flaky login", "3")
    transcript = shutil.copy(ROOT / "tests/payloads/transcript_sample.jsonl", repo.path.parent)
    for event in ("UserPromptSubmit", "Stop", "SessionEnd"):
        repo.hook(event, transcript_path=transcript, prompt="Make refunds idempotent")
    repo.sentry("handoff", "-m", "The refund test is flaky")
    repo.commit({".gitignore": ".env\n"}, "Ignore settings")
    repo.write({".env": "DEBUG=1\n"})
    call = {"tool_name": "Bash", "tool_use_id": "c1", "tool_input": {"command": "./add-fee"}}
    repo.hook("UserPromptSubmit", session="s2", prompt="Add a fee")
    repo.hook("PreToolUse", session="s2", **call)
    repo.write({"fee.py": "FEE_IN_CENTS = 30\n"})
    repo.hook("PostToolUse", session="s2", **call)
    repo.hook("SessionEnd", session="s2")
    repo.commit({}, "Add a fee")
    (repo / ".env").unlink()
    repo.sentry("sync", "init", repo.path.parent / "remote")
    repo.sentry("sync", "export", repo.path.parent / "backup")
    repo.sentry("sync", "off")
    repo.sentry("remember", "Still in the journal")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    return points


def main(name):
    with scratch() as folder:
        os.umask(0o022)
        os.environ.update(GITSENTRY_SYNC_KEY=KEY, GITSENTRY_MAINTENANCE_AUTO="false")
        os.environ.update(GITSENTRY_MODEL_NAME="none")
        repo = Sandbox.create(folder / "repo", "--template=")
        expected = {"points": use(repo), "sessions": repo.json("sessions")}
        expected["changes"] = repo.json("changes", "--session", "s2")
        expected["records"] = list(map(json.loads, repo.sentry("export").stdout.splitlines()))
        (folder / "expected.json").write_text(json.dumps(expected))
        with tarfile.open(f"{name}.tar.xz", "w:xz") as archive:
            for part in ("repo", "remote", "backup", "expected.json"):
                archive.add(folder / part, part)


if __name__ == "__main__":
    main(sys.argv[1])
