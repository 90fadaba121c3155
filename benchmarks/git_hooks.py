"""What the git hooks add to a 20-commit rebase. Usage: git_hooks.py [GIT]..."""

from functools import partial
from pathlib import Path

from benchmarks.timing import make_repository, race, report, run, scratch

SETUPS = {
    "bare": None,
    "default": (),
    "core.hooksPath": ("core.hooksPath", "githooks"),
    "hooks.deletions": ("sentry.hooks.deletions", "true"),
}


def prepare(path: Path, setting: tuple[str, ...] | None) -> None:
    files = make_repository(path, 1000)
    run("git", "checkout", "-qb", "topic", cwd=path)
    for file in files[:20]:
        file.write_text(file.read_text() + "# changed\n")
        run("git", "commit", "-qam", file.name, cwd=path)
    run("git", "tag", "before", cwd=path)
    run("git", "checkout", "-q", "main", cwd=path)
    files[-1].write_text("")
    run("git", "commit", "-qam", "Move on", cwd=path)
    run("git", "checkout", "-q", "topic", cwd=path)
    if setting:
        run("git", "config", *setting, cwd=path)
    if setting is not None:
        run("git", "config", "sentry.maintenance.auto", "false", cwd=path)
        run("git", "sentry", "init", cwd=path)


def main(argv: list[str]) -> None:
    with scratch() as folder:
        for name, setting in (SETUPS | {"save": ()}).items():
            prepare(folder / name, setting)

        def rewind(name: str) -> None:
            run("git", "reset", "-q", "--hard", "before", cwd=folder / name)
            (folder / name / "notes.txt").write_text(run("date", "+%s%N", cwd=folder))

        for git in argv or ["git"]:
            rivals = {n: partial(run, git, "rebase", "-q", "main", cwd=folder / n) for n in SETUPS}
            rivals["save"] = partial(run, git, "sentry", "checkpoint", cwd=folder / "save")
            ms = race(dict(rivals), rounds=9, before=rewind)
            allowed = 2 * ms["bare"] + ms["save"]
            version = run(git, "version", cwd=folder).split()[2]
            for name in list(SETUPS)[1:]:
                report(
                    f"20-commit rebase, git {version}, {name}",
                    f"{ms[name] / allowed:.2f} of the allowance ({ms[name]:.0f} ms; "
                    f"bare {ms['bare']:.0f}, a save point {ms['save']:.0f})",
                    "" if name == "hooks.deletions" else "≤ 1: twice bare, plus one save point",
                )


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
