"""Git commands that discard work or history."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from shlex import join

from gitsentry.base.paths import native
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
_PREVIEWS = ("* -h|--help|--dry-run", "clean|push|prune|rm|reflog|worktree -n")
_DISCARDS_ALL = (
    "read-tree -u --reset",
    "checkout-index -f|--force !--prefix",
    "apply -R|--reverse !--check|--cached $",
    "submodule deinit|update -f|--force",
)


def _drops(score: int, reason: str, *revisions: str, destructive: bool = True) -> Effect:
    return Effect(score, reason, "save", destructive, revisions=revisions)


_UNSTAGES = routine("unstages changes", "", "index")._replace(score=1)
_DELETES_BRANCH = _drops(7, "deletes a branch, merged or not", "refs/heads/$@")
_REPLACES_BRANCH = _drops(ROUTINE, "may replace a branch", "refs/heads/$last")
_MOVES_REF = _drops(7, "deletes or moves a ref", "$1")
_MOVES_BACK = _drops(3, "moves the branch back; the files stay", "HEAD")
_REWRITES = Effect(9, "rewrites the whole history", revisions=("HEAD", "refs/heads/*"))
_NO_RECOVERY = Effect(8, "removes git's own means of recovery")
# The first pattern that fits counts (see `_fits`). `$@`, `$1`, `$2` and `$last` are operands.
_HISTORY = {
    "stash drop|clear": _drops(7, "drops stashed work", STASHES),
    "branch -r|--remotes": None,
    "branch -D": _DELETES_BRANCH,
    "branch -d|--delete -f|--force": _DELETES_BRANCH,
    "branch -M|-C * *": _REPLACES_BRANCH,
    "branch -M|-C": _REPLACES_BRANCH._replace(destructive=False),
    "branch -m|-c|--move|--copy -f|--force * *": _REPLACES_BRANCH,
    "branch -m|-c|--move|--copy -f|--force": _REPLACES_BRANCH._replace(destructive=False),
    "branch -f|--force": _drops(6, "moves a branch away from its commits", "refs/heads/$1"),
    "tag -d|--delete|-f|--force": _drops(4, "deletes or moves a tag", "refs/tags/$@"),
    "update-ref -d|--stdin $": _MOVES_REF._replace(revisions=("refs/heads/*",)),
    "update-ref -d|--stdin": _MOVES_REF,
    "update-ref refs/heads/*|HEAD*": _MOVES_REF,
    "rebase --skip": _drops(5, "drops the commit that is being replayed", "REBASE_HEAD"),
    "reset --hard|--merge": None,  # among the effects on files
    "reset *[~^]*|origin/*|*@{* --keep": _MOVES_BACK,
    "reset *[~^]*|origin/*|*@{*": _MOVES_BACK._replace(destructive=False),
    "commit --amend": _drops(3, "replaces the last commit", "HEAD", destructive=False),
    "filter-branch|filter-repo !--analyze|--version": _REWRITES,
    "lfs migrate import|export": _REWRITES._replace(score=8, reason="rewrites the history"),
    "reflog expire|delete|drop": _NO_RECOVERY,
    "gc --prune=now|all": _NO_RECOVERY,
    "lfs prune -f|--force": _NO_RECOVERY,
    "prune": _NO_RECOVERY,
    "notes remove|prune": _drops(4, "deletes notes", "refs/notes/*"),
    "remote remove|rm": _drops(ROUTINE, "forgets a remote's branches", "refs/remotes/$2/*"),
}


def _fits(pattern: str, verb: str, given: Args) -> bool:
    """Words are globs for the verb and its first operands, and `$` is their end. An option may be
    anywhere, and is absent after `!`. `a|b` is either."""
    words = iter((verb, *given.operands))

    def fits(token: str) -> bool:
        names, _, values = token.lstrip("!").replace("|", " ").partition("=")
        if token[0] in "-!":
            found = given.value(names) in values.split() if values else given.has(names)
            return found != (token[0] == "!")
        word = next(words, None)
        return token == "$" if word is None else any(fnmatchcase(word, n) for n in names.split())

    return all(map(fits, pattern.split()))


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
    if any(_fits(pattern, verb, given) for pattern in _PREVIEWS):
        return
    if not call.remote:
        yield from _on_worktrees(verb, given, folder, site)
    kinds = (_on_ignored_files, _on_history, _on_branches, _on_remote)
    for effect in filter(None, (_on_files(verb, given, folder), *(k(verb, given) for k in kinds))):
        if verb == "push" and (tips := site.own_tips(call)):
            reason = "overwrites the user's own commits on the remote"
            effect = effect._replace(score=8, reason=reason, action="save", revisions=tips)
        if effect.action == "save" and (call.remote or UNKNOWN in folder):
            if effect.destructive:
                yield Effect(effect.score, f"{effect.reason}, in a repository that cannot be saved")
        else:
            yield effect._replace(folder="" if call.remote else folder)


def _discards(
    names: Sequence[str], source: str, what: str = "discards uncommitted changes"
) -> Effect:
    wide = "." in names or all(name.startswith(":") for name in names)
    reason = what if wide else f"{what} in {', '.join(names)}"
    effect = Effect(7 if wide else 4, reason, "save", hits="uncommitted", source=source)
    return effect._replace(arguments=tuple(name.replace(UNKNOWN, "*") for name in names))


def _on_files(verb: str, given: Args, folder: str) -> Effect | None:
    if verb in _ON_FILES:
        return _ON_FILES[verb](given, folder)
    return _discards([], "HEAD") if any(_fits(p, verb, given) for p in _DISCARDS_ALL) else None


def _reset(given: Args, folder: str) -> Effect:
    if not given.has("--hard --merge"):
        return _UNSTAGES
    target = "".join(given.operands[:1]) or "HEAD"
    drops = "" if given.operands in ([], ["HEAD"]) else " and may drop commits"
    effect = _discards([], target, f"discards uncommitted changes{drops}")
    return effect._replace(score=9, revisions=("HEAD",), staying=(target,), movable=True)


def _clean(given: Args, folder: str) -> Effect:
    kinds = "untracked and ignored" if given.has("-x") else "untracked"
    options = [flag for flag in ("-d", "-x", "-X") if given.has(flag)]
    options += ["-f" for _ in given.values("-f --force")]
    options += [f"--exclude={pattern}" for pattern in given.values("-e --exclude")]
    arguments = (*options, "--", *_discards(given.operands, "").arguments)
    reason = f"deletes {'ignored' if given.has('-X') else kinds} files"
    return Effect(8, reason, "save", hits="untracked", arguments=arguments)


def _restore(given: Args, folder: str) -> Effect:
    staged = given.has("-S --staged")
    if staged and not given.has("-W --worktree"):
        return _UNSTAGES
    return _discards(given.operands, given.value("-s --source") or ("HEAD" if staged else ""))


def _switch(given: Args, folder: str) -> Effect | None:
    forced = given.has("-f --force --discard-changes")
    return _discards([], "".join(given.operands[:1]) or "HEAD") if forced else None


def _checkout(given: Args, folder: str) -> Effect | None:
    if (forced := _switch(given, folder)) or given.has("-b -B --orphan -t --track --detach"):
        return forced
    operands, start = given.operands, given.dashes
    if start is None:
        is_file = given.has("--ours --theirs") or _names_file("".join(operands[:1]), folder)
        start = 0 if is_file else 1
    if operands[start:] or given.has("-p --patch --pathspec-from-file"):
        return _discards(operands[start:], "".join(operands[:start][:1]))
    return None


def _rm(given: Args, folder: str) -> Effect | None:
    effect = _discards(given.operands, "", "deletes tracked files")._replace(hits="tracked")
    score = effect.score if given.has("-f --force") else ROUTINE  # git refuses changed files
    return None if given.has("--cached") else effect._replace(score=score)


_ON_FILES = {
    "reset": _reset,
    "clean": _clean,
    "restore": _restore,
    "switch": _switch,
    "checkout": _checkout,
    "rm": _rm,
}


def _on_ignored_files(verb: str, given: Args) -> Effect | None:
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
    effect = routine("writes over ignored files", "", "ignored")
    return effect._replace(score=1, source=source) if source else None


def _on_worktrees(verb: str, given: Args, folder: str, site: Site) -> Iterator[Effect]:
    forces = len(given.values("-f --force"))
    if verb == "clean" and forces > 1:
        inside = (root for root in site.worktrees if within(root, folder) and root != folder)
        arguments = _clean(given, folder).arguments
        for root in inside:
            yield removes_worktree(root, forced=False)._replace(source=folder, arguments=arguments)
    elif verb == "worktree" and given.operands[:1] == ["remove"]:
        name = "".join(given.operands[1:2])
        # Git also takes the last parts of the path, if only one worktree ends in them.
        patterns = (resolved(os.path.join(folder, native(name))), "*/" + name.replace(UNKNOWN, "*"))
        for pattern in patterns[name.startswith(UNKNOWN) :]:
            if roots := [r for r in site.worktrees if r == pattern or fnmatchcase(r, pattern)]:
                yield from (removes_worktree(root, forced=bool(forces)) for root in roots)
                return
        if forces:
            yield Effect(7, "deletes a worktree with its uncommitted work")


def _names_file(name: str, folder: str) -> bool:
    looks_like = re.search(_FILE_NAME, name) and not re.search(_BRANCH_NAME, name)
    return bool(looks_like) or os.path.lexists(os.path.join(folder, name))


def _on_history(verb: str, given: Args) -> Effect | None:
    effect = next((e for pattern, e in _HISTORY.items() if _fits(pattern, verb, given)), None)
    names = [name.replace(UNKNOWN, "*") for name in given.operands]
    marks = {"$@": names, "$1": names[:1], "$2": names[1:2], "$last": names[-1:]}
    for mark, values in marks.items():
        if effect and mark in "".join(effect.revisions):
            return effect._replace(
                revisions=tuple(effect.revisions[0].replace(mark, v) for v in values)
            )
    return effect


def _on_branches(verb: str, given: Args) -> Effect | None:
    """Where the branch that moves is named by an option or a refspec, or not at all."""
    operands = [name.replace(UNKNOWN, "*") for name in given.operands]
    if _fits(
        "rebase !--skip|--continue|--abort|--quit|--edit-todo|--show-current-patch", verb, given
    ):
        effect = _drops(8, "rewrites the branch's commits", *operands[1:2] or ["HEAD"])
        return effect._replace(
            destructive=given.has("--onto --root"),
            movable=len(operands) < 2,
            staying=tuple(given.values("--onto") or given.operands[:1] or ["@{upstream}"]),
        )
    if verb == "fetch":
        specs = (n for n in operands[1:] if given.has("-f --force") or n.startswith("+"))
        names = [n.partition(":")[2] for n in specs if ":" in n and "refs/remotes/" not in n]
        effect = _drops(6, "overwrites a local branch")
    elif verb in ("checkout", "switch"):
        names = given.values("-B -C") or [v for n, v in given.options if n == "--force-create"]
        effect = _drops(4, "may move a branch away from its commits", destructive=bool(operands))
    else:
        return None
    refs = (f"refs/heads/{n.removeprefix('refs/heads/')}".replace(UNKNOWN, "*") for n in names)
    return effect._replace(revisions=tuple(refs)) if names else None


def _on_remote(verb: str, given: Args) -> Effect | None:
    if verb != "push":
        return None
    remote, *specs = given.operands or [""]
    deletes = given.has("-d --delete") or any(len(spec) > 1 and spec[0] == ":" for spec in specs)
    forces = given.has("-f --force --force-with-lease") or any(s.startswith("+") for s in specs)
    names = [spec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for spec in specs]
    theirs = [f"refs/remotes/{remote}/{name}" for name in names if name != "HEAD"] or ["@{push}"]
    if given.has("--mirror --prune"):
        every = (f"refs/remotes/{remote or 'origin'}/*",)
        return Effect(10, "may delete or overwrite any branch on the remote", revisions=every)
    what = "deletes a branch or tag" if deletes else "overwrites history"
    return (
        Effect(9, f"{what} on the remote", revisions=tuple(theirs)) if deletes or forces else None
    )
