"""Git commands that discard work or history."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from shlex import join

from gitsentry.guard.effects.effect import ROUTINE, STASHES, Effect, Site, removes_worktree, routine
from gitsentry.guard.effects.places import resolved, within
from gitsentry.shell.call import UNKNOWN, Args, Call, git_arguments
from gitsentry.shell.git_call import subcommand

_NEVER_ALIASES = frozenset(
    """add commit status diff log show fetch pull push merge rebase reset clean checkout switch
    restore stash branch tag remote config clone init mv rm cherry-pick revert apply worktree
    sentry rev-parse ls-files grep blame""".split()
)
_FILE_NAME = r"\.[A-Za-z]\w{0,9}$|^\.|[*]|/$|^(Makefile|Dockerfile|README|LICENSE|Gemfile)$"
_BRANCH_NAME = (
    r"\.x$|^(origin|upstream|feat|feature|fix|bugfix|hotfix|chore|release|dependabot|renovate)/"
)


def nested_commands(call: Call, site: Site) -> list[str]:
    """Shell text that git would run: an alias, `submodule foreach`, `rebase --exec`."""
    own = git_arguments(call)
    verb, given, folder = subcommand(call)
    rest = own.operands[1:]
    if verb == "submodule" and "foreach" in rest:
        return [" ".join(Args(rest[rest.index("foreach") + 1 :], ordered=True).operands)]
    if verb == "rebase":
        return given.values("-x --exec")
    if verb == "bisect" and rest[:1] == ["run"]:
        return [join(rest[1:])]
    if verb in _NEVER_ALIASES or not verb:
        return []
    inline = dict(setting.partition("=")[::2] for setting in own.values("-c"))
    alias = inline.get(f"alias.{verb}") or site.alias(folder, verb)
    if alias.startswith("!"):
        return [f"{alias[1:]} {join(rest)}"]
    return [f"git {alias} {join(rest)}"] if alias else []


def effects(call: Call, site: Site) -> Iterator[Effect]:
    verb, given, folder = subcommand(call)
    previews = "--dry-run" + " -n" * (
        verb in ("clean", "push", "prune", "rm", "reflog", "worktree")
    )
    if given.has("-h --help " + previews):
        return
    if not call.remote:
        yield from _on_worktrees(verb, given, folder, site)
    for effect in (
        *_on_files(verb, given, folder),
        *_on_ignored_files(verb, given),
        *_on_history(verb, given),
        *_on_remote(verb, given),
    ):
        if effect.action == "save" and (call.remote or UNKNOWN in folder):
            if effect.destructive:
                yield Effect(effect.score, f"{effect.reason}, in a repository that cannot be saved")
        else:
            yield effect._replace(folder="" if call.remote else folder)


def _on_files(verb: str, given: Args, folder: str) -> Iterator[Effect]:
    operands, forced = given.operands, given.has("-f --force")

    def discards(
        names: list[str], source: str, what: str = "discards uncommitted changes"
    ) -> Effect:
        wide = "." in names or all(name.startswith(":") for name in names)
        return Effect(
            7 if wide else 4,
            what + ("" if wide else f" in {', '.join(names)}"),
            "save",
            hits="uncommitted",
            source=source,
            arguments=tuple(name.replace(UNKNOWN, "*") for name in names),
        )

    if verb == "reset" and given.has("--hard --merge"):
        reason = "discards uncommitted changes" + " and may drop commits" * (
            operands not in ([], ["HEAD"])
        )
        target = "".join(operands[:1]) or "HEAD"
        yield discards([], target)._replace(
            score=9, reason=reason, revisions=("HEAD",), staying=(target,), movable=True
        )
    elif verb == "clean":
        kinds = "untracked and ignored" if given.has("-x") else "untracked"
        effect = discards(operands, "")._replace(
            score=8, reason=f"deletes {'ignored' if given.has('-X') else kinds} files"
        )
        options = [flag for flag in ("-d", "-x", "-X") if given.has(flag)]
        options += ["-f" for _ in given.values("-f --force")]
        options += [f"--exclude={pattern}" for pattern in given.values("-e --exclude")]
        yield effect._replace(hits="untracked", arguments=(*options, "--", *effect.arguments))
    elif verb == "reset" or (verb == "restore" and not _restores_files(given)):
        yield routine("unstages changes", "", "index")._replace(score=1)
    elif verb == "restore":
        staged = "HEAD" if given.has("-S --staged") else ""
        yield discards(operands, given.value("-s --source") or staged)
    elif (
        verb in ("checkout", "switch")
        and (forced or given.has("--discard-changes"))
        and not given.has("--force-create")
    ):
        yield discards([], "".join(operands[:1]) or "HEAD")
    elif verb == "checkout" and not given.has("-b -B --orphan -t --track --detach"):
        if given.dashes is not None:
            names = operands[given.dashes :]
        else:
            first = [
                n for n in operands[:1] if _names_file(n, folder) or given.has("--ours --theirs")
            ]
            names = first + operands[1:]
        if names or given.has("-p --patch --pathspec-from-file"):
            yield discards(names, operands[0] if len(operands) > len(names) else "")
    elif verb == "rm" and not given.has("--cached"):
        effect = discards(operands, "", "deletes tracked files")._replace(hits="tracked")
        yield effect if forced else effect._replace(score=ROUTINE)  # git refuses changed files
    elif (
        (verb == "read-tree" and given.has("-u") and given.has("--reset"))
        or (verb == "checkout-index" and forced and not given.has("--prefix"))
        or (
            verb == "apply"
            and given.has("-R --reverse")
            and not operands
            and not given.has("--check --cached")
        )
        or (verb == "submodule" and forced and operands[:1] in (["deinit"], ["update"]))
    ):
        yield discards([], "HEAD")


def _restores_files(given: Args) -> bool:
    return given.has("-W --worktree") or not given.has("-S --staged")


def _on_ignored_files(verb: str, given: Args) -> Iterator[Effect]:
    """Git writes over an ignored file without a word when another commit tracks its path."""
    first = "".join(given.operands[:1])
    if verb in ("checkout", "switch", "merge", "rebase", "cherry-pick") and given.dashes is None:
        source = given.value("--onto") or ("@{-1}" if first == "-" else first)
    elif verb == "pull":
        source = "/".join(given.operands[:2]) if given.operands[1:] else "@{upstream}"
    elif verb == "reset" and given.has("--keep"):
        source = first
    else:  # a stash takes nothing ignored from HEAD, but it puts back HEAD's ignore rules
        source = "HEAD" if verb == "stash" and first in ("", "push", "save") else ""
    if source:
        yield routine("writes over ignored files", "", "ignored")._replace(score=1, source=source)


def _on_worktrees(verb: str, given: Args, folder: str, site: Site) -> Iterator[Effect]:
    forces = len(given.values("-f --force"))
    if verb == "clean" and forces > 1:
        inside = (root for root in site.worktrees if within(root, folder) and root != folder)
        yield from (removes_worktree(root, forced=False)._replace(possible=True) for root in inside)
    elif verb == "worktree" and given.operands[:1] == ["remove"]:
        name = "".join(given.operands[1:2])
        # Git also takes the last parts of the path, if only one worktree ends in them.
        patterns = (resolved(os.path.join(folder, name)), "*/" + name.replace(UNKNOWN, "*"))
        for pattern in patterns[name.startswith(UNKNOWN) :]:
            if roots := [r for r in site.worktrees if r == pattern or fnmatchcase(r, pattern)]:
                yield from (removes_worktree(root, forced=bool(forces)) for root in roots)
                return
        if forces:
            yield Effect(7, "deletes a worktree with its uncommitted work")


def _names_file(name: str, folder: str) -> bool:
    looks_like = re.search(_FILE_NAME, name) and not re.search(_BRANCH_NAME, name)
    return bool(looks_like) or os.path.lexists(os.path.join(folder, name))


def _on_history(verb: str, given: Args) -> Iterator[Effect]:
    operands, forced = given.operands, given.has("-f --force")
    first = "".join(operands[:1])

    def drops(score: int, reason: str, names: list[str], prefix: str = "refs/heads/") -> Effect:
        revisions = tuple(prefix + name.replace(UNKNOWN, "*") for name in names)
        return Effect(score, reason, "save", revisions=revisions)

    if verb == "stash" and first in ("drop", "clear"):
        yield drops(7, "drops stashed work", [STASHES], "")
    elif verb == "branch" and not given.has("-r --remotes"):
        if given.has("-D") or (given.has("-d --delete") and forced):
            yield drops(7, "deletes a branch, merged or not", operands)
        elif given.has("-M -C") or (forced and given.has("-m -c --move --copy")):
            yield drops(ROUTINE, "may replace a branch", operands[-1:])._replace(
                destructive=len(operands) > 1
            )
        elif forced:
            yield drops(6, "moves a branch away from its commits", operands[:1])
    elif verb in ("checkout", "switch") and (
        names := given.values("-B -C") or [v for n, v in given.options if n == "--force-create"]
    ):
        moves = drops(4, "may move a branch away from its commits", names)
        yield moves._replace(destructive=bool(operands))
    elif verb == "tag" and (given.has("-d --delete") or forced):
        yield drops(4, "deletes or moves a tag", operands, "refs/tags/")
    elif verb == "update-ref" and (
        given.has("-d --stdin") or first.startswith(("refs/heads/", "HEAD"))
    ):
        yield drops(7, "deletes or moves a ref", operands[:1] or ["refs/heads/*"], "")
    elif verb == "rebase" and given.has("--skip"):
        yield drops(5, "drops the commit that is being replayed", ["REBASE_HEAD"], "")
    elif verb == "rebase" and not given.has(
        "--continue --abort --quit --edit-todo --show-current-patch"
    ):
        rewrites = drops(8, "rewrites the branch's commits", operands[1:2] or ["HEAD"], "")
        yield rewrites._replace(
            destructive=given.has("--onto --root"),
            movable=len(operands) < 2,
            staying=tuple(given.values("--onto") or operands[:1] or ["@{upstream}"]),
        )
    elif (
        verb == "reset"
        and not given.has("--hard --merge")
        and re.search(r"[~^]|^origin/|@\{", first)
    ):
        yield drops(3, "moves the branch back; the files stay", ["HEAD"], "")._replace(
            destructive=given.has("--keep")
        )
    elif verb == "commit" and given.has("--amend"):
        yield drops(3, "replaces the last commit", ["HEAD"], "")._replace(destructive=False)
    elif verb == "fetch" and (
        names := [
            n.partition(":")[2].removeprefix("refs/heads/")
            for n in operands[1:]
            if ":" in n and (forced or n[0] == "+") and "refs/remotes/" not in n
        ]
    ):
        yield drops(6, "overwrites a local branch", names)
    elif verb in ("filter-branch", "filter-repo") and not given.has("--analyze --version"):
        yield Effect(9, "rewrites the whole history", revisions=("HEAD", "refs/heads/*"))
    elif verb == "lfs" and operands[:2] in (["migrate", "import"], ["migrate", "export"]):
        yield Effect(8, "rewrites the history", revisions=("HEAD", "refs/heads/*"))
    elif (
        (verb == "reflog" and first in ("expire", "delete", "drop"))
        or (verb == "gc" and given.value("--prune") in ("now", "all"))
        or (verb == "lfs" and first == "prune" and forced)
        or verb == "prune"
    ):
        yield Effect(8, "removes git's own means of recovery")
    elif verb == "notes" and first in ("remove", "prune"):
        yield drops(4, "deletes notes", ["refs/notes/*"], "")
    elif verb == "remote" and first in ("remove", "rm"):
        yield drops(
            ROUTINE,
            "forgets a remote's branches",
            [f"{name}/*" for name in operands[1:]],
            "refs/remotes/",
        )


def _on_remote(verb: str, given: Args) -> Iterator[Effect]:
    if verb != "push":
        return
    remote, *specs = given.operands or [""]
    deletes = given.has("-d --delete") or any(len(spec) > 1 and spec[0] == ":" for spec in specs)
    forces = given.has("-f --force --force-with-lease") or any(s.startswith("+") for s in specs)
    names = [spec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for spec in specs]
    theirs = [f"refs/remotes/{remote}/{name}" for name in names if name != "HEAD"] or ["@{push}"]
    if given.has("--mirror --prune"):
        every = (f"refs/remotes/{remote or 'origin'}/*",)
        yield Effect(10, "may delete or overwrite any branch on the remote", revisions=every)
    elif deletes:
        yield Effect(9, "deletes a branch or tag on the remote", revisions=tuple(theirs))
    elif forces:
        yield Effect(9, "overwrites history on the remote", revisions=tuple(theirs))
