import os
import stat
from pathlib import Path

from gitsentry.savepoints.checkpoint import checkpoint


def save(repo, **options):
    return checkpoint(repo.project(), reason="manual", **options).point


def files(repo):
    """Every file outside `.git`: its permissions and content, or a link's target."""
    found = {}
    for folder, folders, names in os.walk(repo.path):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in (*names, *folders) if name != ".git"):
            name = path.relative_to(repo.path).as_posix()
            if path.is_symlink():
                found[name] = os.readlink(path)
            elif path.is_file():
                found[name] = (stat.S_IMODE(path.stat().st_mode), path.read_bytes())
    return found


def state(repo):
    return files(repo), repo.git("ls-files", "--stage")


def wipe(repo):
    repo.git("reset", "-q", "--hard")
    repo.git("clean", "-fdq")
