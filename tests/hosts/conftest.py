import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.sandbox import ROOT, tool


def _version(git):
    words = subprocess.run([git, "version"], capture_output=True, text=True).stdout.split()
    return tuple(map(int, words[2].split(".")[:2]))


@pytest.fixture
def new_git(monkeypatch):
    """Puts a git that runs hooks from config first on the PATH. Returns the one it replaces."""
    usual = shutil.which("git")
    for git in [usual, shutil.which("git", path=ROOT / ".tools/new-git/bin")]:
        if git and _version(git) >= (2, 54):
            link = Path.home() / "new-git" / "git"
            link.parent.mkdir()
            link.symlink_to(git)
            monkeypatch.setenv("PATH", f"{link.parent}{os.pathsep}{os.environ['PATH']}")
            return usual
    pytest.skip("git 2.54 or newer is not installed")


@pytest.fixture
def traced(tmp_path):
    """Runs git, and returns the hooks that started gitsentry meanwhile."""

    def run(repo, *args, **options):
        strace = tool("strace")
        log = tmp_path / "trace"
        flags = ("-f", "--seccomp-bpf", "-qq", "-e", "trace=execve", "-o", log)
        repo.run(strace, *flags, "git", *args, **options)
        return re.findall(r'"git-hook", "([a-z-]+)"', log.read_text())

    return run
