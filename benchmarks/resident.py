"""What hooks cost with the resident process, and without it.

    python -m benchmarks.resident [PART...] [--files N...] [--earlier PROGRAM]

The parts are calls, save, prompt, commit, alone and idle. `alone` compares with the `git-sentry`
program of an earlier release. GITSENTRY_MODEL_DIR names a folder that keeps the model.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from benchmarks import git_hooks, recall_speed
from benchmarks.recall_quality import scratch_with_model
from benchmarks.timing import (
    ROOT,
    edit,
    make_repository,
    peer,
    race,
    report,
    report_ratio,
    run,
    scratch,
)
from gitsentry.project import Project, residence

SETTINGS = ".claude/settings.local.json"
_numbers = count()


class Hooks:
    """The command that `init` registers, run as Claude Code runs it."""

    def __init__(self, repo: Path) -> None:
        self.repo = repo
        run("git", "sentry", "init", "--agent", "claude", cwd=repo)
        hooks = json.loads((repo / SETTINGS).read_text())["hooks"]
        self.command = hooks["PreToolUse"][0]["hooks"][0]["command"]

    def __call__(self, event: str, **fields: object) -> str:
        return run("sh", "-c", self.command, cwd=self.repo, input=payload(self.repo, event, fields))


def payload(repo: Path, event: str, fields: dict[str, object]) -> str:
    return json.dumps({"hook_event_name": event, "session_id": "bench", "cwd": str(repo)} | fields)


def shell_call(command: str) -> dict[str, object]:
    call = {"tool_name": "Bash", "tool_use_id": f"call{next(_numbers)}"}
    return call | {"tool_input": {"command": command}}


@contextmanager
def resident(hooks: Hooks) -> Iterator[int]:
    """Its process id, once it has started with a session and come to rest."""
    os.environ.pop("GITSENTRY_RESIDENT", None)
    project = Project.open(str(hooks.repo))
    hooks("SessionStart", source="startup")
    try:
        while not (found := residence.describe(project)):
            time.sleep(0.1)
        was = -1.0
        while was != (was := processor_seconds(found.pid)):
            time.sleep(1.2)
        os.sync()
        yield found.pid
    finally:
        residence.stop(project)


def processor_seconds(pid: int) -> float:
    """With those of the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def clones(folder: Path, size: int, *names: str) -> dict[str, list[Path]]:
    files = make_repository(first := folder / names[0], size)
    for name in names[1:]:
        run("git", "clone", "-q", first, name, cwd=folder)
    return {name: [folder / name / file.relative_to(first) for file in files] for name in names}


def calls(folder: Path, size: int) -> None:
    """Under the real client: the mean time from one request to the model to the next."""
    files = make_repository(repo := folder / "repo", size)
    hooks = Hooks(repo)
    theirs = [{"hooks": [{"type": "command", "command": f"{peer('cc-safety-net')} hook -cc"}]}]
    setups = {"none": "{}", "peer": json.dumps({"hooks": {"PreToolUse": theirs}})}
    setups["ours"] = (repo / SETTINGS).read_text()

    def turns() -> Iterator[dict[str, object]]:
        for _ in range(9):
            number = next(_numbers)
            file = files[number * 37 % size]
            new = {
                "file_path": str(file.with_name(f"new{number}.py")),
                "content": f"n = {number}\n",
            }
            for name, given in (
                ("Read", {"file_path": str(file)}),
                ("Write", new),
                ("Bash", {"command": f"wc -l {file}"}),
                ("Bash", {"command": f"echo 'value = {number}' >> {file}"}),
            ):
                yield {"tools": [{"name": name, "input": given}]}

    gaps: dict[str, list[float]] = {name: [] for name in setups}
    os.environ["PYTHONPATH"] = str(ROOT)
    with resident(hooks):
        for name in [*setups] * 3:
            (repo / SETTINGS).write_text(setups[name])
            script = {"turns": list(turns()), "env": {"PATH": os.environ["PATH"]}}
            (folder / "script.json").write_text(json.dumps(script))
            driver = (sys.executable, ROOT / "tests/drive_claude_code.py", peer("claude"), repo)
            done = json.loads(run(*driver, "script.json", "--home", Path.home(), cwd=folder))
            if done["turns_left"] or any(result["is_error"] for result in done["tool_results"]):
                sys.exit(f"a call failed: {done}")
            times = done["times"][4:]  # the client's first calls load its own tools
            gaps[name].append((times[-1] - times[0]) / (len(times) - 1) * 1000)
    bare, theirs_ms, ours = (statistics.median(gaps[name]) for name in setups)
    target = {1000: "≤ 0.33", 50_000: "≤ 0.5"}.get(size, "")
    what = f"All hooks of a tool call, {size:,} files"
    report_ratio(what, ours - bare, theirs_ms - bare, "what cc-safety-net adds", target)


def save(folder: Path, size: int) -> None:
    trees = clones(folder, size, "ours", "jj")
    os.environ.update(JJ_USER="Bench", JJ_EMAIL="bench@example.invalid")
    run(jj := peer("jj"), "git", "init", "--colocate", cwd=folder / "jj")
    with resident(hooks := Hooks(folder / "ours")):
        rivals = {
            "ours": lambda: hooks("PreToolUse", **shell_call("python -m pytest -q 2>&1 | tail -5")),
            "jj": lambda: run(jj, "status", cwd=folder / "jj"),
        }
        times = race(rivals, 40, lambda name: (time.sleep(0.03), edit(trees[name])))
    saved = json.loads(run("git", "sentry", "checkpoints", "-n", 99, "--json", cwd=hooks.repo))
    assert sum(point["reason"] == "tool" for point in saved) == 41
    what = f"The hook before a call, saving 3 changed among {size:,} files"
    report_ratio(what, times["ours"], times["jj"], "`jj status`", "≤ 0.5")


def prompt(folder: Path, records: int) -> None:
    recall_speed.filled(repo := folder / "repo", records)
    text = recall_speed.prose(seed=5)
    bare = (sys.executable, "-c", recall_speed.BARE, *recall_speed.model_files())
    with resident(hooks := Hooks(repo)) as pid:
        rivals = {
            "ours": lambda: hooks("UserPromptSubmit", prompt=text.sentence(5, 20)),
            "bare": lambda: run(*bare, text.sentence(5, 20), cwd=repo),
        }
        times = race(rivals)
        what, rival = f"The prompt hook, {records:,} records", "loading the model for one query"
        report_ratio(what, times["ours"], times["bare"], rival, "≤ 0.2")
        report(
            f"Memory with the model, {records:,} records", f"{megabytes(pid):.0f} MB", "< 200 MB"
        )


def commit(folder: Path) -> None:
    trees = clones(folder, 1000, "hooked", "bare", "peer")
    with resident(Hooks(folder / "hooked")):
        git_hooks.commit(folder, trees, "≤ 0.15")


def alone(folder: Path, earlier: str) -> None:
    os.environ["GITSENTRY_RESIDENT"] = "0"
    trees = clones(folder, 1000, "now", "earlier")
    commands = {}
    for name, program in {"now": peer("git-sentry"), "earlier": earlier}.items():
        run(program, "init", "--agent", "claude", cwd=folder / name)
        hooks = json.loads((folder / name / SETTINGS).read_text())["hooks"]
        commands[name] = hooks["PreToolUse"][0]["hooks"][0]["command"]

    def call(name: str, command: str) -> None:
        fields = shell_call(f"{command} # {next(_numbers)}")
        batch = {"tool_calls": [fields]}
        for event, given in {
            "PreToolUse": fields,
            "PostToolUse": fields,
            "PostToolBatch": batch,
        }.items():
            text = payload(folder / name, event, given)
            run("sh", "-c", commands[name], cwd=folder / name, input=text)
            if event == "PreToolUse" and command == "make":
                edit(trees[name], 1)

    both = {"now": 0.0, "earlier": 0.0}
    for what, command in {"reads": "git status", "writes": "make"}.items():
        times = race({name: lambda n=name, c=command: call(n, c) for name in trees})
        both = {name: both[name] + times[name] / 2 for name in both}
        what = f"Without the resident, all hooks of a call that {what}"
        report_ratio(what, times["now"], times["earlier"], "the earlier release")
    what = "Without the resident, half of the calls writing"
    report_ratio(what, both["now"], both["earlier"], "the earlier release", "≤ 1.2")


def idle(folder: Path, total: int) -> None:
    recall_speed.filled(repo := folder / "repo", 1000)
    files, text, sizes = make_repository(repo, 1000), recall_speed.prose(seed=6), []
    with resident(hooks := Hooks(repo)) as pid:
        before = processor_seconds(pid)
        time.sleep(10)
        used = (processor_seconds(pid) - before) * 1000
        report("Processor time in 10 idle seconds", f"{used:.0f} ms", "none")
        for number in range(total // 2):
            if number % 50 == 0:
                hooks("UserPromptSubmit", prompt=text.sentence(5, 20))
            call = shell_call(f"{'cat' if number % 10 else 'make'} file{number}")
            hooks("PreToolUse", **call)
            if number % 10 == 0:
                edit(files, 1)
            hooks("PostToolUse", **call, tool_response={"stdout": text.sentence(50, 99)})
            sizes.append(megabytes(pid))
        tenth, half, end = (sizes[len(sizes) * part // 10 - 1] for part in (1, 5, 10))
        figure = f"{tenth:.0f}, {half:.0f} and {end:.0f} MB"
        what = f"Memory after {total // 10:,}, {total // 2:,} and {total:,} hook calls"
        report(what, figure, "flat, < 200 MB")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["calls", "save", "prompt", "commit", "idle"])
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 50_000])
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--earlier", type=os.path.abspath)
    options = parser.parse_args(argv)
    sizes = [(size,) for size in options.files]
    parts = {
        "calls": (calls, sizes),
        "save": (save, sizes),
        "prompt": (prompt, [(options.records,)]),
        "commit": (commit, [()]),
        "alone": (alone, [(options.earlier,)]),
        "idle": (idle, [(options.calls,)]),
    }
    if set(options.parts) - parts.keys() or ("alone" in options.parts and not options.earlier):
        parser.error(f"the parts are {', '.join(parts)}; alone needs --earlier")
    for name in options.parts:
        measure, runs = parts[name]
        for arguments in runs:
            with (scratch_with_model if name in ("prompt", "idle") else scratch)() as folder:
                measure(folder, *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
