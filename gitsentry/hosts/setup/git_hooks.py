"""Installing the git hooks beside whatever else the repository has.

Shims go into `.git/hooks`. A folder named by `core.hooksPath` may be tracked, shared with other
repositories or rewritten by husky, so it is never touched: an included config file points git at
an overlay of our own, whose shims go on to that folder. Git stops at an included file that was cut
short, so nothing else is kept in one, and without an overlay there is none.
"""

import os
import shlex
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.config.general import WATCH_DELETIONS
from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo
from gitsentry.hosts.installed import GIT_HOOKS, GIT_HOOKS_LAYOUT, git_hooks_state, slot
from gitsentry.hosts.setup import shims
from gitsentry.project import Project
from gitsentry.project.background import LAUNCHER

OVERLAY = "sentry/hooks"
_INCLUDE = "sentry/hooks.config"
_OURS = r"^(alias\.sentry|hook\.gitsentry-.*)$"
_OVERLAY_CONFIGS = ("hooks.config", "hooks-main.config")
_FORWARDED = (
    *("applypatch-msg", "post-applypatch", "post-checkout", "post-merge", "post-rewrite"),
    *("pre-auto-gc", "sendemail-validate"),
)
# The mere presence of these costs time or changes what git does.
_FORWARDED_IF_PRESENT = (
    *("reference-transaction", "push-to-checkout", "pre-receive", "update", "proc-receive"),
    *("post-receive", "post-update", "p4-changelist", "p4-prepare-changelist"),
    *("p4-post-changelist", "p4-pre-submit", "prepare-commit-msg", "post-commit"),
)


def hook_names(project: Project) -> list[str]:
    """The hooks that reach gitsentry's steps."""
    optional = ["reference-transaction"] if project.settings.get(WATCH_DELETIONS) else []
    return [*GIT_HOOKS, *optional]


def install(project: Project) -> list[str]:
    repo, names = project.repo, [*hook_names(project), "post-index-change"]
    default, overlay = (os.path.join(repo.common_dir, *f.split("/")) for f in ("hooks", OVERLAY))
    with git_hooks_state(project).edit(durable=True) as state:
        theirs = _their_folder(repo)
        # Decided once: husky that is not active yet takes over at the next `npm install`.
        expects_husky = state.get("expects_husky", _uses_husky(repo))
        overlaid = bool(theirs or expects_husky or os.path.islink(default))
        beside = theirs or default
        shims.write_changed(overlay + ".beside", os.fsencode(beside.replace(os.sep, "/") + "\n"))
        if overlaid:
            # Once forwarded, always: another worktree or branch may have the hook.
            folders = [f for f in (os.path.join(repo.root, beside), overlay) if os.path.isdir(f)]
            present = {name for folder in folders for name in os.listdir(folder)}
            rare = [name for name in _FORWARDED_IF_PRESENT if name in present]
            names = list(dict.fromkeys([*names, *_FORWARDED, *rare]))
        folder, unused = (overlay, default) if overlaid else (default, overlay)
        shims.place(folder, names, "../.." if overlaid else "..")
        _configure(project, overlaid)
        shims.remove(unused)
        watched = [folder, *(slot(folder, name) for name in names)]
        paths = [os.path.relpath(path, repo.common_dir) for path in watched]
        paths += ["config", *_user_config_files()]
        if overlaid:
            paths += [os.path.join(repo.root, beside), *(f"sentry/{n}" for n in _OVERLAY_CONFIGS)]
        state.update(
            version=GIT_HOOKS_LAYOUT,
            python=LAUNCHER[0],
            expects_husky=expects_husky,
            stamps={path: disk.stamp(os.path.join(repo.common_dir, path)) for path in paths},
        )
    return hook_names(project)


def uninstall(project: Project) -> bool:
    """Returns whether the hooks were installed."""
    repo, state = project.repo, git_hooks_state(project)
    installed = bool(state.read())
    disk.remove(state.path)
    _set_entries(repo, {})
    _drop_include(project)
    for folder in ("hooks", OVERLAY):
        shims.remove(os.path.join(repo.common_dir, *folder.split("/")))
    for name in ("hooks.beside", "config-hook"):
        disk.remove(os.path.join(project.home, name))
    with suppress(OSError):
        os.rmdir(os.path.join(project.home, "hooks"))
    return installed


def _their_folder(repo: Repo) -> str:
    """What `core.hooksPath` would be without our overlay."""
    query = ("config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath")
    fields = nul_split(repo.run(*query, ok=(0, 1)))
    lasting = [
        value
        for scope, value in zip(fields[::2], fields[1::2], strict=True)
        if scope not in ("command", "worktree") and not value.endswith(OVERLAY)
    ]
    return lasting[-1] if lasting else ""


def _uses_husky(repo: Repo) -> bool:
    manifest = os.path.join(repo.root, "package.json")
    return os.path.isdir(os.path.join(repo.root, ".husky")) or (
        os.path.isfile(manifest) and b'"prepare": "husky' in disk.read_bytes(manifest)
    )


def _user_config_files() -> list[str]:
    xdg = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return [os.path.expanduser("~/.gitconfig"), os.path.join(xdg, "git", "config")]


def _configure(project: Project, overlaid: bool) -> None:
    repo = project.repo
    launcher = shlex.join(part.replace(os.sep, "/") for part in LAUNCHER)
    # Git prefers a git-sentry on the PATH; the alias serves programs that start with a bare one.
    # Git runs an alias at the root, with a GIT_DIR that would make any other folder pass for it.
    back = 'test -n "$GIT_WORK_TREE" || unset GIT_DIR; cd "./$GIT_PREFIX"'
    entries = {"alias.sentry": f"!{back} && exec {launcher}"}
    script = 'script="$(git rev-parse --git-common-dir)/sentry/config-hook"'
    for name in GIT_HOOKS:
        command = f'name={name}; {script}; test ! -f "$script" || . "$script"'
        entries |= {f"hook.gitsentry-{name}.command": command, f"hook.gitsentry-{name}.event": name}
    shims.write_changed(project.path("config-hook"), shims.render("config-hook.sh"))
    _set_entries(repo, entries)
    if not overlaid:
        _drop_include(project)
        return
    # The main working tree gets a relative path, which survives a move of the repository.
    everywhere = [
        ("core", "hooksPath", f"{repo.common_dir.replace(os.sep, '/')}/{OVERLAY}"),
        ('includeIf "gitdir:**/.git"', "path", "hooks-main.config"),
    ]
    main = [("core", "hooksPath", f".git/{OVERLAY}")]
    for name, text in zip(_OVERLAY_CONFIGS, map(_config_text, (everywhere, main)), strict=True):
        if disk.read_bytes(project.path(name)) != text:
            disk.write_atomic(project.path(name), text, mode=0o644)
    if ("include.path", _INCLUDE) not in repo.config(r"^include\.path$"):
        repo.run("config", "--add", "include.path", _INCLUDE)


def _set_entries(repo: Repo, entries: dict[str, str]) -> None:
    """Make these our entries in the repository's own config file."""
    listing = repo.run("config", "--local", "--no-includes", "-z", "--get-regexp", _OURS, ok=(0, 1))
    present = {key: value for key, _, value in (row.partition("\n") for row in nul_split(listing))}
    for key in sorted(present.keys() - entries.keys()):
        repo.run("config", "--local", "--unset-all", key)
    for key, value in entries.items():
        if present.get(key) != value:
            repo.run("config", "--local", "--replace-all", key, value)


def _drop_include(project: Project) -> None:
    if ("include.path", _INCLUDE) in project.repo.config(r"^include\.path$"):
        project.repo.run("config", "--unset-all", "--fixed-value", "include.path", _INCLUDE)
    for name in _OVERLAY_CONFIGS:
        disk.remove(os.path.join(project.home, name))


def _config_text(entries: list[tuple[str, str, str]]) -> bytes:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
    lines = (f'[{part}]\n\t{key} = "{value.translate(escapes)}"\n' for part, key, value in entries)
    return os.fsencode("".join(lines))
