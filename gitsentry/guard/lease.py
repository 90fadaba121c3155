"""A push with `--force-with-lease` that can replace nothing but the user's own commits.

The lease makes git refuse unless the remote is where its tracking ref says, so what would be
overwritten is known here, and can be kept.
"""

import os
import re
from collections.abc import Sequence

from gitsentry.base.paths import real
from gitsentry.git.repo import Repo
from gitsentry.guard.effects.places import work_tree
from gitsentry.guard.staged import is_protected
from gitsentry.project import Project
from gitsentry.shell.call import UNKNOWN, Call, git_arguments
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.readonly import changes_nothing

_LEASE = "--force-with-lease"
_PLAIN = frozenset(
    f"""{_LEASE} --force-if-includes -u --set-upstream -q --quiet -v --verbose --progress
    --porcelain --atomic --no-verify -o --push-option""".split()
)
# Before the push, these change neither the branch that is checked out nor a tracking ref.
_STAYS = (
    "add",
    "rm",
    "mv",
    "commit",
    "reset",
    "restore",
    "merge",
    "cherry-pick",
    "revert",
    "stash",
)


def own_tips(project: Project, calls: Sequence[Call], push: Call) -> tuple[str, ...] | None:
    """The revisions that `push` would overwrite, or None if it has to be asked about."""
    _, given, folder = subcommand(push)
    options = {name for name, _ in given.options}
    configured = {name for name, _ in git_arguments(push).options} - {"-C", "--no-pager"}
    steered = any(
        name.startswith(("GIT_DIR", "GIT_CONFIG")) for name in (*push.env, *push.exported)
    )
    if _LEASE not in options or options - _PLAIN or configured or steered or push not in calls:
        return None
    if push.remote or UNKNOWN in folder + "".join(push.args) or not os.path.isdir(folder):
        return None
    if not (tree := work_tree(real(folder))):
        return None
    owner = project if tree == project.repo.root else Project.open(tree, lenient=True)
    repo, last = owner.repo, max(n for n, call in enumerate(calls) if call == push)
    earlier = [call for call in calls[:last] if call.program in ("git", "gh") and call != push]
    earlier = [call for call in earlier if not changes_nothing(call)]
    current = "" if any(map(_leaves_branch, earlier)) else repo.head().branch or ""
    remote, targets = _targets(repo, given.operands, current)
    tips: list[str] = []
    for source, branch in targets:
        tracking = f"refs/remotes/{remote}/{branch}"
        default = repo.text("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD", ok=(0, 1, 128))
        if (
            not branch
            or tracking == default
            or is_protected(owner, branch)
            or is_protected(project, branch)
        ):
            return None
        expected = [v.partition(":")[2] for v in given.values(_LEASE) if ":" in v]
        if not expected and any(_may_move(call, branch) for call in earlier):
            return None
        found = [repo.resolve(f"{name}^{{commit}}") for name in (tracking, *filter(None, expected))]
        if expected and not all(found):
            return None
        # With no tracking ref, the lease lets git only create the branch.
        if (old := list(filter(None, found))) and not _all_own(
            repo, old, tracking, "" if earlier else source
        ):
            return None
        tips += [tracking, *old[1:]]
    return tuple(tips) or None


def _leaves_branch(call: Call) -> bool:
    verb, given, _ = subcommand(call)
    if verb in ("checkout", "switch"):
        return given.dashes is None
    renames = verb == "branch" and given.has("-m -M --move")
    return renames or (verb == "rebase" and len(given.operands) > 1) or "checkout" in call.args[:2]


def _may_move(call: Call, branch: str) -> bool:
    """A fetch renews the lease, over commits that nobody here has seen."""
    verb, given, _ = subcommand(call)
    if verb in ("fetch", "pull"):
        names = given.operands[1:]
        return not names or any(
            branch in name or re.search(f"[*{UNKNOWN}]", name) for name in names
        )
    return call.program == "git" and verb not in (*_STAYS, "rebase", "checkout", "switch", "push")


def _targets(repo: Repo, operands: list[str], current: str) -> tuple[str, list[tuple[str, str]]]:
    """The remote, and each source with the branch that it is pushed to; empty where in doubt."""
    listing = repo.scoped_config(r"^(remote|branch|push)\.")
    config = {name: value for _, name, value in listing}
    choices = (f"branch.{current}.pushremote", "remote.pushdefault", f"branch.{current}.remote")
    remote, *specs = operands or [next(filter(None, map(config.get, choices)), "origin")]
    fetched = [value for _, name, value in listing if name == f"remote.{remote}.fetch"]
    usual = rf"\+?refs/heads/(.+):refs/remotes/{re.escape(remote)}/\1"
    mode = config.get("push.default")
    if (
        not fetched
        or not all(re.fullmatch(usual, spec) for spec in fetched)
        or config.keys() & {f"remote.{remote}.push", f"remote.{remote}.mirror"}
        or (mode == "matching" and not specs)
    ):
        return remote, []
    targets = []
    for spec in specs or [current]:
        source, colon, target = spec.partition(":")
        if not colon:
            target = current if source in ("HEAD", "@") else source.removeprefix("refs/heads/")
            if repo.resolve(f"refs/tags/{target}"):
                target = ""
            elif mode in ("upstream", "tracking") and source not in ("HEAD", "@"):
                target = config.get(f"branch.{target}.merge", target)
        target = target.removeprefix("refs/heads/")
        plain = (
            source
            and not re.search(r"^[+-]|\*", spec)
            and not re.match("refs/|tags/|heads/", target)
        )
        targets.append((source, target if plain else ""))
    return remote, targets


def _all_own(repo: Repo, tips: list[str], tracking: str, source: str) -> bool:
    """Whether the user wrote each commit that neither `source` nor another remote branch has."""
    me = repo.text("config", "--get", "user.email", ok=(0, 1)) or os.getenv("GIT_AUTHOR_EMAIL", "")
    new = repo.resolve(f"{source}^{{commit}}") if source else None
    others = (
        f"--exclude={tracking.removeprefix('refs/remotes/')}",
        "--exclude=*/HEAD",
        "--remotes",
    )
    log = ("log", "--no-show-signature", "--format=<%ae>", *tips, "--not", *others)
    authors = repo.text(*log, *filter(None, [new]), "--").lower().splitlines()
    return set(authors) <= ({f"<{me.lower()}>"} if me else set())
