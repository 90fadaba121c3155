"""Commands that skip hooks, switch them off, or loosen the policy."""

import os
from collections.abc import Iterator, Sequence

from gitsentry.guard.effects.effect import Effect, loosens
from gitsentry.guard.effects.places import protects
from gitsentry.shell.call import UNKNOWN, Args, Call, git_arguments
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.readonly import changes_nothing

_RUNS_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert")
_SWITCHES = ("HUSKY", "HUSKY_SKIP_HOOKS", "SKIP", "LEFTHOOK", "LEFTHOOK_EXCLUDE", "PREK_SKIP")
_INNOCENT = ("GITSENTRY_SESSION", "GITSENTRY_DEBUG")
# `git sentry` commands, by their first words, that are a person's to run.
_LOOSENING = {
    "allow": "lets a secret through",
    "approve": "approves something in the user's name",
    "resume": "lifts the circuit breaker",
    "uninstall": "removes the protection",
    "sync init": "chooses where the memory is sent",
    "sync key": "reads or changes the sync keys",
    "sync off": "stops the copying of the memory",
    "sync export": "writes the whole memory to a file",
    "team connect": "chooses where the memory is sent",
    "team publish": "shares the memory with the team",
    "team withdraw": "takes the memory out of the team's index",
    "promote approve": "approves a rule in the user's name",
    "skills add": "adds instructions that later sessions are given",
    "brain publish": "copies the memory into the project as plaintext",
    "plugin enable": "lets a plugin run in every hook",
    "plugin disable": "switches a plugin off",
}
_CHANGES_STORE = Effect(8, "changes the store behind gitsentry's back", always=True)


def _guards(key: str) -> bool:
    return key.lower().startswith(("core.hookspath", "hook.", "sentry", "include", "alias.sentry"))


def of_environment(calls: Sequence[Call]) -> Iterator[Effect]:
    """A variable may be exported in one call and take effect in another."""
    verbs = {subcommand(call)[0] for call in calls if call.program == "git"}
    ours = "sentry" in verbs or any(call.program == "git-sentry" for call in calls)
    hooked = not verbs.isdisjoint(_RUNS_HOOKS)
    for call in calls:
        for name, value in call.env.items():
            if name.startswith("GITSENTRY_") and name not in _INNOCENT:
                if hooked or ours or not call.argv:
                    yield loosens(f"overrides a setting through {name}")
            elif hooked and (
                (name in _SWITCHES and (value in ("0", "false")) == (name in ("HUSKY", "LEFTHOOK")))
                or (name.startswith("GIT_CONFIG_") and _guards(value.strip("'")))
            ):
                yield loosens(f"skips git hooks through {name}")


def effects(call: Call) -> Iterator[Effect]:
    program, args = call.program, call.args
    if program == "git":
        yield from _git(call)
    elif program in ("git-sentry", "gitsentry"):
        yield from _sentry(call, list(args))
    elif program in ("pre-commit", "prek", "lefthook", "husky") and args[:1] == ("uninstall",):
        yield loosens("removes git hooks")
    elif "uninstall" in args[:3] and {"git-sentry", "git_sentry"} & set(args):
        yield loosens("removes the protection")


def _git(call: Call) -> Iterator[Effect]:
    own = git_arguments(call)
    verb, given, folder = subcommand(call)
    git_dir = os.path.join(folder, own.value("--git-dir") or call.env.get("GIT_DIR", ""))
    if "sentry/store.git" in git_dir.replace(os.sep, "/") and not changes_nothing(
        call._replace(env={})
    ):
        yield _CHANGES_STORE
    if any(map(_guards, own.values("-c --config-env"))) and verb in (*_RUNS_HOOKS, "sentry"):
        yield loosens("overrides the hooks or the policy for this command")
    if verb == "sentry":
        yield from _sentry(call, own.operands[1:])
    elif verb in _RUNS_HOOKS and not given.has("--dry-run"):
        if given.has("--no-verify -n" if verb in ("commit", "am") else "--no-verify"):
            yield loosens("skips the git hooks, and the secret check with them")
    elif verb in ("rm", "mv") and not given.has("--cached -n --dry-run"):
        names = (name for name in given.operands if protects(os.path.join(folder, name)))
        yield from (loosens(f"removes {name}, which sets up the protection") for name in names)
    elif verb == "config" and any(map(_guards, given.operands[:2])):
        writes = len(given.operands) > 1 or given.has("--unset-all --remove-section")
        if writes and not changes_nothing(call):
            yield loosens("changes the hooks or the policy in git's configuration")


def _sentry(call: Call, args: list[str]) -> Iterator[Effect]:
    given = Args(args, "--level --agent -m --reason --text --name")
    first, both = "".join(given.operands[:1]), " ".join(given.operands[:2])
    if first == "git":
        if not changes_nothing(call._replace(argv=tuple(a for a in args if a != "--global"))):
            yield _CHANGES_STORE
    elif given.has("-h --help --dry-run") or given.operands == ["sync", "key", "list"]:
        return
    elif reason := _LOOSENING.get(first) or _LOOSENING.get(both):
        yield loosens(reason)
    elif UNKNOWN in first:
        yield loosens("runs a gitsentry command that is known only then")
    elif first in ("erase", "drop") or given.has("--erase-text"):
        yield Effect(8, "deletes records or save points for good", always=True)
    elif first == "config" and (
        given.has("--unset") or (given.operands[2:] and both != "config get")
    ):
        yield loosens("changes the policy")
    elif first == "init" and given.value("--level") not in ("", "5"):
        yield loosens("lowers the level of protection")
    elif first in ("undo", "redo", "restore") and given.has("--force"):
        yield loosens("writes over the work of another session or worktree")
