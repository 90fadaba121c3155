"""What the git hooks add to a commit and to a 20-commit rebase. Usage: git_hooks.py [GIT]..."""

from functools import partial
from pathlib import Path

from benchmarks.timing import edit, make_repository, peer, race, report, report_ratio, run, scratch

SETUPS = {
    "bare": None,
    "default": (),
    "core.hooksPath": ("core.hooksPath", "githooks"),
    "hooks.deletions": ("sentry.hooks.deletions", "true"),
}


def commit(folder: Path, trees: dict[str, list[Path]], target: str) -> None:
    """`trees` has the files of three repositories: hooked, bare and peer."""
    kingfisher = (peer("kingfisher"), "scan", ".", "--staged", "--no-validate", "--no-update-check")

    def stage(name: str) -> None:
        if name == "peer":
            run("git", "commit", "-qm", "x", "--allow-empty", cwd=folder / name)
        edit(trees[name], 5)
        run("git", "add", "-A", cwd=folder / name)

    def git(name: str, *args: str) -> str:
        return run("git", *args, cwd=folder / name)

    rivals = {
        name: lambda name=name: git(name, "commit", "-qm", "Edit") for name in ("hooked", "bare")
    }
    times = race(rivals | {"peer": lambda: run(*kingfisher, cwd=folder / "peer")}, 9, stage)
    added = times["hooked"] - times["bare"]
    what = "What all git hooks add to a 5-file commit"
    report_ratio(what, added, times["peer"], "kingfisher's staged scan", target)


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
        names = ("hooked", "bare", "peer")
        trees = {name: make_repository(folder / "commit" / name, 1000) for name in names}
        run("git", "sentry", "init", cwd=folder / "commit/hooked")
        commit(folder / "commit", trees, "")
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
