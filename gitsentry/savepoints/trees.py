"""Trees in the store, read and built as mappings from path to entry."""

from collections.abc import Mapping

from gitsentry.git.process import Git, nul_join, nul_split

Files = dict[str, str]  # path -> "mode id"
Changes = dict[str, str | None]  # the same, with None for no file
Differences = dict[str, tuple[str | None, str | None]]


def entries(git: Git, tree: str) -> Files:
    rows = (row.split("\t", 1) for row in nul_split(git.run("ls-tree", "-rz", "--full-tree", tree)))
    return {path: about.replace(" blob", "") for about, path in rows if " blob " in about}


def differences(git: Git, old: str, new: str) -> Differences:
    """Each path that differs, with its entry in `old` and in `new`."""
    fields = nul_split(git.run("diff-tree", "-r", "-z", "--no-renames", old, new))
    found = {}
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, status = about[1:].split()
        found[path] = (
            None if status == "A" else f"{old_mode} {old_id}",
            None if status == "D" else f"{new_mode} {new_id}",
        )
    return found


def build(git: Git, changes: Mapping[str, str | None], on: str = "") -> str:
    """The tree `on`, by default an empty one, with these changes. `git` needs a new index."""
    if on:
        git.run("read-tree", on)
    _set(git, changes)
    return git.text("write-tree")


def check_out(git: Git, files: Files, folder: str) -> None:
    """Write these files under `folder`. `git` needs a new index."""
    _set(git, files)
    git.run("checkout-index", "--all", "--force", f"--prefix={folder}/")


def _set(git: Git, changes: Mapping[str, str | None]) -> None:
    rows = [f"0 {'0' * 40}\t{path}" for path, entry in changes.items() if not entry]
    rows += [f"{entry}\t{path}" for path, entry in sorted(changes.items()) if entry]
    git.run("update-index", "-z", "--index-info", input=nul_join(rows))
