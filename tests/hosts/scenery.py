"""What the tests of set-up share."""

import os
import random
import string
from pathlib import Path

from gitsentry.hosts.setup.doctor import diagnose


def token():
    return (
        "gh" + "p_" + "".join(random.Random(7).choices(string.ascii_letters + string.digits, k=36))
    )


def script(path, body, shell="/bin/sh"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{shell}\n{body}\n")
    path.chmod(0o755)


def contents(root, skip=(".git/sentry", ".git/index", ".git/objects", ".git/logs")):
    """Every folder, link and file below `root`."""
    found = {}
    for path in Path(root).rglob("*"):
        if not (name := path.relative_to(root).as_posix()).startswith(skip):
            if path.is_symlink():
                found[name] = os.readlink(path)
            else:
                found[name] = path.is_file() and (path.stat().st_mode, path.read_bytes())
    return found


def refuses_a_secret(repo, **options):
    repo.write({"leak.py": f'KEY = "{token()}"\n'})
    repo.git("add", "leak.py")
    done = repo.run("git", "commit", "-m", "Leak", code=None, **options)
    if done.returncode:
        repo.git("rm", "-qf", "leak.py")
    return done.returncode != 0 and "leak.py" in done.stderr + done.stdout


def failures(repo, fix=False):
    checks = diagnose(repo.project(), fix=fix).checks
    return {check.name: check.detail for check in checks if check.status == "fail"}
