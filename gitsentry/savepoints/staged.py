"""The staged state of one repository: how its index differs from its HEAD, and back."""

import os
from collections.abc import Callable, Container
from typing import Any

from gitsentry.base import disk
from gitsentry.git.loose import object_id
from gitsentry.git.process import Git, nul_join, nul_split
from gitsentry.git.repo import Head, Repo
from gitsentry.git.status import progress
from gitsentry.savepoints.history import History

# Path -> its index entries, each "mode id stage" or "intent mode". None: staged for deletion.
Entries = dict[str, list[str]]
INTENT_TO_ADD = "intent"
GITLINK = "160000"
_MERGE_FILES = ("MERGE_HEAD", "MERGE_MSG", "MERGE_MODE")


def real_index(repo: Repo) -> Git:
    """Under `commit -a`, git shows its hooks another index than the one the user staged."""
    return repo.using(GIT_INDEX_FILE=repo.index_file)


def fingerprint(repo: Repo) -> list[object]:
    """While this and HEAD are the same, so is what `describe` returns."""
    merge = disk.stamp(os.path.join(repo.git_dir, "MERGE_HEAD"))
    return [repo.git_dir, disk.stamp(repo.index_file), merge, progress(repo)]


def describe(
    repo: Repo,
    head: Head,
    history: History,
    skipped: Container[str],
    more: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """The repository's part of a save point's details. Its objects go into `history`.

    `more` is what `nested.describe` says of a nested repository.
    """
    staged = _differences(repo, head)
    merge = _merge_files(repo)
    entries = (e.split() for path, found in staged.items() if path not in skipped for e in found)
    blobs = {entry[1] for entry in entries if entry[0] not in (GITLINK, INTENT_TO_ADD)}
    state = {"format": repo.object_format, **head._asdict(), "staged": staged, "merge": merge}
    state |= more or {}
    if operation := progress(repo):
        state["operation"] = operation
    return state | {"held": history.keep(commits_of(state), blobs)}


def commits_of(state: dict[str, Any]) -> list[str]:
    merging = state["merge"].get("MERGE_HEAD", "").split()
    named = [*state.get("refs", {}).values(), *(oid for oid, _ in state.get("stashes", ()))]
    return list(dict.fromkeys([*filter(None, [state["commit"]]), *merging, *named]))


def objects_of(state: dict[str, Any]) -> list[str]:
    return [*commits_of(state), *filter(None, [state["held"]])]


def changes_to_reach(
    saved: dict[str, Any], now: dict[str, Any], history: History, wanted: Callable[[str], bool]
) -> Entries:
    """The index entries to set, so that the index is as it was, whatever HEAD is now."""
    then, present = {}, {}
    if saved["commit"] != now["commit"]:
        ends = [state["commit"] or _empty_tree(state["format"]) for state in (saved, now)]
        between = history.reading().run("diff-tree", "-r", *_RAW, *ends)
        for path, (old, new) in _raw(between).items():
            then[path], present[path] = old, new
    paths = {*then, *saved["staged"], *now["staged"]}
    unknown = [p for p in paths if p not in then and (p in saved["staged"]) != (p in now["staged"])]
    if unknown and saved["commit"]:  # the same in both commits, and staged on one side only
        listing = history.reading().run("ls-tree", "-rz", "--full-tree", saved["commit"])
        for row in nul_split(listing):
            about, path = row.split("\t", 1)
            if path in paths and path not in then:
                mode, _, oid = about.split()
                then[path] = present[path] = [f"{mode} {oid} 0"]
    then, present = then | saved["staged"], present | now["staged"]
    return {
        p: then.get(p, []) for p in paths if then.get(p, []) != present.get(p, []) and wanted(p)
    }


def apply(repo: Repo, changes: Entries) -> None:
    """Entries that are not named keep their flags and their cached file status."""
    if not changes:
        return
    git, nothing = real_index(repo), "0" * len(_empty_tree(repo.object_format))
    rows = [f"0 {nothing}\t{path}" for path in changes]
    entries = [(path, entry) for path, found in changes.items() for entry in found]
    intended = {path: e.split()[1] for path, e in entries if e.startswith(INTENT_TO_ADD)}
    rows += [f"{entry}\t{path}" for path, entry in entries if path not in intended]
    git.run("update-index", "-z", "--index-info", input=nul_join(rows))
    if intended:
        _intend_to_add(git, intended)
    merged = (path for path, entry in entries if entry.endswith(" 0"))
    absent = [path for path in merged if not os.path.lexists(os.path.join(repo.root, path))]
    if absent and git.text("config", "--bool", "core.sparseCheckout", ok=(0, 1)) == "true":
        git.run("update-index", "-z", "--skip-worktree", "--stdin", input=nul_join(absent))
    git.run("update-index", "-q", "--unmerged", "--refresh", ok=(0, 1))


def set_merge(repo: Repo, files: dict[str, str]) -> None:
    """A commit records a merge exactly when these files exist, so they go with the index."""
    for name in _MERGE_FILES:
        path = os.path.join(repo.git_dir, name)
        if name in files:
            disk.write_atomic(path, os.fsencode(files[name]), mode=0o666)
        else:
            disk.remove(path)


_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")


def _intend_to_add(git: Git, modes: dict[str, str]) -> None:
    """Only `add -N` makes such an entry, and only from a file, which may be gone by now."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    add = "--literal-pathspecs add -Nf --sparse --pathspec-from-file=- --pathspec-file-nul".split()
    with TemporaryDirectory() as folder:
        for path, mode in modes.items():
            (file := Path(folder, path)).parent.mkdir(parents=True, exist_ok=True)
            if mode == "120000":
                file.symlink_to(".")
            else:
                file.touch(int(mode, 8) & 0o777)
        git.using(GIT_WORK_TREE=folder).run("-C", folder, *add, input=nul_join([*modes]))


def _empty_tree(algorithm: str) -> str:
    return object_id("tree", b"", algorithm)


def _raw(output: bytes) -> dict[str, tuple[list[str], list[str]]]:
    fields = nul_split(output)
    sides = {}
    for about, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, _ = about[1:].split()
        sides[path] = (
            [f"{old_mode} {old} 0"] if int(old_mode) else [],
            [f"{new_mode} {new} 0"] if int(new_mode) else [],
        )
    return sides


def _differences(repo: Repo, head: Head) -> Entries:
    git = real_index(repo)
    compare = ("diff-index", "--cached", *_RAW, head.commit or _empty_tree(repo.object_format))
    output = git.run(*compare, "--")
    staged = {path: new for path, (_, new) in _raw(output).items()}
    if b" U\0" in output:
        for row in nul_split(git.run("ls-files", "-uz")):
            entry, path = row.split("\t", 1)
            staged[path].append(entry)
    empty = object_id("blob", b"", repo.object_format)
    if empty.encode() in output:  # `add -N` looks like an empty file, until git is told apart
        real = _raw(git.run(*compare, "--ita-invisible-in-index", "--"))
        for path, entries in staged.items():
            if entries and entries[0].endswith(f"{empty} 0") and not real.get(path, ((), ()))[1]:
                staged[path] = [f"{INTENT_TO_ADD} {entries[0].split()[0]}"]
    return staged


def _merge_files(repo: Repo) -> dict[str, str]:
    paths = {name: os.path.join(repo.git_dir, name) for name in _MERGE_FILES}
    if not os.path.exists(paths["MERGE_HEAD"]):
        return {}
    return {n: os.fsdecode(disk.read_bytes(p)) for n, p in paths.items() if os.path.exists(p)}
