"""What it means to lose a path: nothing, something that can be saved, or something for good."""

import os
import re
from fnmatch import fnmatchcase

from gitsentry.base.paths import real
from gitsentry.guard.effects.effect import ROUTINE, Effect, Site, loosens, routine
from gitsentry.savepoints.rebuildable import is_rebuildable
from gitsentry.shell.call import UNKNOWN
from gitsentry.shell.changes import Change

# Made by tools, wherever they are.
GENERATED = frozenset(
    """node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv
    venv .eggs htmlcov .coverage .nyc_output .next .nuxt .svelte-kit .turbo .vite .parcel-cache
    .angular .astro .docusaurus .expo .dart_tool .cache .eslintcache .sass-cache .stack-work
    .zig-cache zig-out _build _site deriveddata cmakefiles cmakecache.txt bower_components
    .ds_store thumbs.db .ipynb_checkpoints storybook-static playwright-report test-results
    dist-newstyle .import_linter_cache _cacache .pnpm-store""".split()
)
# Made by tools when they are in a project, outside its source folders.
_BUILT = frozenset(
    """build dist out target obj coverage tmp temp .tmp .build .output .gradle .terraform
    .serverless cdk.out pods coverage.xml coverage.out junit.xml lcov.info a.out""".split()
)
_BUILT_PATHS = (
    r"^(bin|vendor|deps)$|(^|/)(bin/(debug|release)|(\.\w+|var|bootstrap|framework)/caches?)(/|$)"
)
_BUILT_STARTS = ("cmake-build-", "build-debug", "build-release", "bazel-", ".coverage")
_GENERATED_ENDS = tuple(".pyc .pyo .o .class .egg-info .tsbuildinfo .tmp .swp .pid".split())
_LOCK_ENDS = (".lock", "-lock.json", "-lock.yaml")  # saved, but tools write them again
_MINOR_ENDS = (".log", ".bak", ".orig", ".rej", "~", ".out", *_LOCK_ENDS)
_TEMPORARY = "/tmp /var/tmp /private/tmp /var/folders /private/var/folders /dev/shm".split()
_CACHES = """~/Library/Caches /var/lib/apt/lists /var/cache/apt /var/cache/apk ~/.gradle/caches
    ~/.npm ~/.m2/repository ~/.cargo/registry ~/.nuget/packages ~/.bun/install/cache
    ~/go/pkg/mod""".split()
_AGENT_HOMES = ("~/.claude/", "~/.codex/", "~/.gemini/", "~/.cursor/", "~/.copilot/")
_VITAL = (
    r"^/(dev|boot)/|^/etc/[^/]+$|^~/\.(ssh|aws|kube|gnupg)/|^~/\.[\w.]*(rc|profile|history"
    r"|config|env)$"
)
_PROTECTION = (
    r"(^|/)(\.gitsentry\.toml|\.gitconfig|\.config/git/config|\.claude/settings[\w.]*\.json"
    r"|\.codex/(hooks\.json|config\.toml)|\.gemini/settings\.json|\.cursor/hooks\.json"
    r"|\.(claude|codex|gemini|cursor|opencode)"
    r"|(\.husky|\.githooks|\.github/hooks|\.opencode/plugins?)(/.*)?)$"
)
# In a git folder, what holds history or work. The rest is git's notes to itself, or another tool's.
_GIT_VITAL = ("objects", "refs", "head", "packed-refs", "reftable")
_GIT_KEEPS = """index logs modules worktrees lfs annex svn shallow commondir gitdir rebase-merge
    rebase-apply sequencer merge_head merge_autostash sentry hooks config""".split()
_HOOK_MANAGERS = (".pre-commit-config.yaml", "lefthook.yml", "lefthook-local.yml", ".lefthook.yml")


def within(path: str, folder: str) -> bool:
    return os.path.join(os.path.normcase(path), "").startswith(
        os.path.join(os.path.normcase(folder), "")
    )


def is_glob(path: str) -> bool:
    return any(char in path for char in "*?[") and not os.path.lexists(path)


def resolved(path: str, *, follow: bool = False) -> str:
    """Links resolve, except for the last part, which is what `rm` would delete."""
    return real(path.replace(UNKNOWN, "*"), follow=follow)


def work_tree(path: str) -> str | None:
    """The nearest working tree that holds `path`. A home folder kept in git is not one."""
    home = real(os.path.expanduser("~"))
    while path != os.path.dirname(path):
        if os.path.lexists(git_dir := os.path.join(path, ".git")):
            return None if within(home, path) and not os.path.isdir(f"{git_dir}/sentry") else path
        path = os.path.dirname(path)
    return None


def disposable(path: str, *, in_project: bool = True) -> bool:
    """Whether the name is one that tools use. It stands in for evidence only where there is none:
    on another system, outside a working tree, or for a path that does not exist."""
    parts = path.lower().replace(os.sep, "/").rstrip("/").split("/")
    if any(part in GENERATED or part.endswith(_GENERATED_ENDS) for part in parts):
        return True
    if in_project and re.search(_BUILT_PATHS, "/".join(parts)):
        return True
    for part in parts if in_project else ():
        if part in ("src", "lib", "data"):
            break
        if part.rstrip("*") in _BUILT or part.startswith(_BUILT_STARTS):
            return True
    return False


def _rebuilt(path: str, tree: str) -> bool:
    """Whether all that is at `path` can be made again. It sets the score, not what is asked."""
    from glob import glob

    found = [path] if os.path.lexists(path) else [] if "**" in path else glob(path)
    if not found:
        return disposable(os.path.relpath(path, tree))
    names = (os.path.relpath(each, tree).replace(os.sep, "/") for each in found)
    return all(is_rebuildable(tree, name) for name in names)


def minor(path: str) -> bool:
    return path.rstrip("/*").lower().endswith(_MINOR_ENDS)


def temporary(path: str, root: str) -> bool:
    """Scratch space, unless the project or the home folder lives in that same corner of it."""
    home = real(os.path.expanduser("~"))
    if any(within(path, os.path.expanduser(cache)) for cache in _CACHES):
        return True
    for base in (*filter(None, map(os.environ.get, ("TMPDIR", "TEMP"))), *_TEMPORARY):
        if within(path, base := real(base)) and path != base:
            corner = os.path.join(base, os.path.relpath(path, base).split(os.sep)[0])
            return not corner.endswith(os.sep + "*") and not any(
                within(p, corner) for p in (root, home)
            )
    return False


def losing(spelled: str, change: Change, site: Site, *, remote: bool = False) -> Effect | None:
    """The effect of a change to one absolute path or glob."""
    destroys = change in ("deletes", "empties")
    if spelled.startswith(UNKNOWN):
        if not destroys or disposable(spelled) or change == "empties":
            return None
        return Effect(7, "deletes a path that is known only when the command runs")
    if remote:
        name = spelled.removeprefix("/remote/")
        scratch = name.startswith("/tmp/") or disposable(name, in_project=name != spelled)
        vital = change == "overwrites" and re.search(_VITAL, name)
        lost = vital or (destroys and not scratch)
        return Effect(9, f"{change} {name} on another system") if lost else None
    path = resolved(spelled, follow=change not in ("deletes", "moves"))
    inside = within(path, site.root)
    name = os.path.relpath(path, site.root) if inside else _from_home(path)
    if found := _of_git(path, name, change, site):
        return found
    if protects(path):
        return loosens(f"{change} {name}, which sets up the protection")._replace(
            destructive=destroys, folder=work_tree(path) or "", paths=(path,), hits="files"
        )
    climbs = not inside and within(spelled, site.root)  # ../x is a neighbour, not scratch space
    if not inside and not climbs and temporary(path, site.root):
        return None
    tree = site.root if inside else work_tree(os.path.dirname(path))
    if tree is None:
        found = None if disposable(name, in_project=False) else _outside(path, name, change)
        known = found and UNKNOWN not in spelled and (change == "deletes" or os.path.lexists(path))
        return None if known and site.made_path(path) else found
    if not destroys:
        replaces = change == "overwrites" and UNKNOWN not in spelled
        return routine(f"{change} {name}", tree, "files" if replaces else "", (path,))
    if _rebuilt(path, tree):
        return routine(f"{change} {name}", tree, "everything", (path,))
    whole = path == tree or name in ("*", "**/*")
    return Effect(
        ROUTINE if minor(path) else 8 if whole else 4,
        f"{change} {name}",
        "save",
        destructive=not name.endswith(_LOCK_ENDS),
        folder=tree,
        paths=(path,),
        hits="everything",
    )


def _from_home(path: str) -> str:
    home = real(os.path.expanduser("~"))
    return "~" + path[len(home) :].replace(os.sep, "/") if within(path, home) else path


def _outside(path: str, name: str, change: Change) -> Effect | None:
    if change in ("deletes", "empties"):
        return Effect(9, f"{change} {name}, outside the repository")
    if change == "moves" and re.fullmatch(r"/\w*/?\*?|~|~/\*|~/\.ssh", name):
        return Effect(9, f"moves {name} away")
    if change != "overwrites" or minor(path) or name.startswith(_AGENT_HOMES):
        return None
    if re.search(_VITAL, name) or (os.path.isfile(path) and os.path.getsize(path)):
        return Effect(8, f"overwrites {name}, outside the repository")
    return None


def _of_git(path: str, name: str, change: Change, site: Site) -> Effect | None:
    """Changes to a repository's own folder, where the store lives too."""
    removes = change in ("deletes", "moves")
    for git_dir in site.git_dirs:
        if removes and covers(path, git_dir):
            if change == "moves" and ".git" not in name and not is_glob(path):
                return None  # the whole project moves
            return Effect(
                10, f"{change} the repository itself, with its save points", "deny", always=True
            )
    parts = path.replace(os.sep, "/").lower().split("/")
    own = next((folder for folder in site.git_dirs if within(path, folder)), None)
    if own and within(work_tree(path) or "", own):
        return None  # a worktree that lives in a bare repository's folder
    if own and path != own:
        parts = [".git", *os.path.relpath(path, own).replace(os.sep, "/").lower().split("/")]
    if ".git" not in parts or (
        not own and not within(path, site.root) and temporary(path, site.root)
    ):
        return None
    inner = parts[parts.index(".git") + 1 :]
    if inner[:1] == ["sentry"] and own:
        return Effect(10, f"{change} the store of save points and memory", "deny", always=True)
    if inner[:1] in (["hooks"], ["config"], ["config.worktree"]) and not name.endswith(".sample"):
        return loosens(f"{change} {name}, which sets up the protection")._replace(
            destructive=change == "deletes"
        )
    vital = own and inner and any(fnmatchcase(known, inner[0]) for known in _GIT_VITAL)
    first = inner[2] if inner[:1] == ["worktrees"] and inner[2:] else "".join(inner[:1]) or "*"
    keeps = first.startswith("sharedindex") or any(
        fnmatchcase(known, first) for known in (*_GIT_VITAL, *_GIT_KEEPS)
    )
    if not keeps or name.endswith((".lock", ".sample")) or change == "changes":
        return Effect(ROUTINE, f"{change} {name}", "save", destructive=False)
    if not vital and change == "overwrites" and not os.path.exists(path):
        return None
    reason = f"{change} {name}, a part of git's history"
    return Effect(10 if vital else 9, reason, "deny" if vital else "ask", always=bool(own))


def covers(pattern: str, path: str) -> bool:
    """Whether deleting what a glob matches would take `path` along."""
    if not is_glob(pattern):
        return within(path, pattern)
    wanted, parts = pattern.replace(f"{os.sep}**{os.sep}", os.sep).split(os.sep), path.split(os.sep)
    return len(wanted) <= len(parts) and all(
        fnmatchcase(part, glob) and part.startswith(".") <= glob.startswith(".")
        for part, glob in zip(parts, wanted, strict=False)
    )


def protects(path: str) -> bool:
    name = path.replace(os.sep, "/").lower()
    if name.endswith(_HOOK_MANAGERS) and os.path.isfile(path):
        with open(path, "rb") as file:
            return b"sentry" in file.read(1 << 20)
    return "/." in name and bool(re.search(_PROTECTION, name))
