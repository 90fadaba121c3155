"""Types the tutorial into one shell, and looks for each line that it shows."""

import re
import subprocess

from tests.sandbox import ROOT, tool

ID = r"\b[0-9a-f]{8}(?:[0-9a-f]{4})?\b"
END = "the command has ended"


def test_the_tutorial_is_true(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    steps = [step.splitlines() for step in re.split(r"(?m)^\$ ", "".join(blocks))[1:]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    ids = {}  # as the page shows them -> as they are in this run
    with subprocess.Popen([tool("bash")], cwd=ROOT, text=True, **pipes) as shell:
        for command, *shown in steps:
            typed = re.sub(ID, lambda id: ids[id[0]], command)
            print(f"{{ {typed}; }} </dev/null; echo {END} $?", file=shell.stdin, flush=True)
            lines = []
            while not (line := shell.stdout.readline()).startswith(END):
                assert line, lines
                lines.append(line.rstrip("\n"))
            assert line.split()[-1] == "0" or "blocked" in "".join(shown), (command, lines)
            printed = {plain(line): line for line in lines}
            for line in shown:
                assert plain(line) in printed, (command, lines)
                ids.update(
                    zip(re.findall(ID, line), re.findall(ID, printed[plain(line)]), strict=True)
                )
    assert len(steps) > 20


def plain(line):
    return " ".join(re.sub(rf"{ID}|just now|\d+ minutes? ago", "", line).split())
