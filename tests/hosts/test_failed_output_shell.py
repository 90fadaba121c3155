import shlex
import shutil
import subprocess

import pytest

from gitsentry.base.shipped import shipped

SCRIPT = shlex.quote(shipped("hooks", "failed-output.sh"))


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize("first", [":", "export PATH=/nowhere", ". ./lib.sh", "source ./lib.sh"])
def test_the_redactor_runs_whatever_the_command_did_to_its_shell(tmp_path, shell, first):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / "lib.sh").write_text("trap : EXIT\n")
    command = shlex.quote(f"{first}; read -r said; echo $said; exit 3")
    line = f"_gitsentry_redact() {{ git --version; }}\n. {SCRIPT}\neval {command}"
    with open(output := tmp_path / "call.output", "a") as out:
        done = subprocess.run([shell, "-c", line], cwd=tmp_path, input=b"hello\n", stdout=out)
    assert done.returncode == 3
    assert [row.split()[0] for row in output.read_text().splitlines()] == ["hello", "git"]
