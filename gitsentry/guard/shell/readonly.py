"""Commands that are known to change nothing. Every other command gets a save point first."""

import re

from gitsentry.guard.shell.call import SHELLS, UNKNOWN, Args, Call, git_arguments
from gitsentry.guard.shell.walk import Trace
from gitsentry.guard.shell.writes import writes_of

_ALWAYS = frozenset(
    """: [ test true false let cd pushd popd dirs pwd echo printf read set unset shift exit return
    for select done fi break continue wait sleep type which whereis whatis hash ls cat tac head
    tail wc nl grep egrep fgrep zgrep zcat ag cut tr paste join comm column fold fmt rev seq expr
    bc diff cmp stat file du df free uptime ps pgrep lsof id whoami groups uname nproc arch date
    printenv locale basename dirname realpath readlink jq od hexdump strings md5sum md5 sha1sum
    sha256sum sha512sum shasum cksum bat eza exa tee yes man tldr lsblk lscpu getconf""".split()
)
# Program -> the options with which it writes or runs something.
_UNLESS = {
    "rg": "--pre --hostname-bin",
    "sort": "-o --output --compress-program",
    "tree": "-o",
    "base64": "-o --output",
    "yq": "-i --inplace -s --split-exp",
    "fd": "-x -X --exec --exec-batch",
    "time": "-o --output",
}
_PASSES_ON = SHELLS | {"env", "timeout", "nice", "xargs", "command", "builtin", "stdbuf", "eval"}
_GIT = frozenset(
    """status log diff show blame annotate grep shortlog describe rev-parse rev-list ls-files
    ls-tree ls-remote cat-file merge-base name-rev for-each-ref show-ref show-branch diff-tree
    diff-files diff-index range-diff cherry count-objects check-ignore check-attr whatchanged
    verify-commit verify-tag version help var""".split()
)
_LISTS = {
    "git stash": ("list", "show"),
    "git worktree": ("list",),
    "git remote": ("", "show", "get-url"),
    "git reflog": ("", "show", "HEAD"),
    "git submodule": ("", "status"),
    "git config": ("get", "list"),
    "docker": ("ps", "images", "logs", "inspect", "version", "info"),
    "kubectl": ("get", "describe", "logs", "top", "version"),
}
_SENTRY_REPORTS = frozenset(
    """status checkpoints diff risk recall route log verify sessions replay stats eval""".split()
)
_LISTING_OPTIONS = frozenset(
    """-a -r -v -l -n --all --remotes --verbose --list --show-current --contains --merged
    --no-merged --points-at --sort --format --no-color --color""".split()
)
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_CHANGES_PROGRAMS = ("PATH", "LD_", "DYLD_", "GIT", "BASH_ENV", "ENV", "RIPGREP", "HUSKY", "SKIP")


def is_read_only(trace: Trace) -> bool:
    return trace.complete and all(
        changes_nothing(call) and not any(writes_of(call)) for call in trace.calls
    )


def changes_nothing(call: Call) -> bool:
    """The program itself, leaving aside its redirects and the calls that it wraps."""
    if any(
        n.startswith(_CHANGES_PROGRAMS) or n.endswith("PAGER")
        for n, v in call.env.items()
        if v != "cat"
    ):
        return False
    if not call.argv:
        return True
    program, args = call.program, call.args
    if call.argv[0].rpartition("/")[0] not in _SYSTEM_FOLDERS:
        return False
    if program in _ALWAYS or (
        program in _PASSES_ON and (call.wraps or not args) and call.stdin != UNKNOWN
    ):
        return True
    if program == "xargs" or (program == "command" and Args(args, ordered=True).has("-v -V")):
        return True
    if any(arg.startswith(UNKNOWN) for arg in args):
        return False  # it could be any option
    if program in _UNLESS:
        return not Args(args).has(_UNLESS[program])
    if program == "find":
        return not any(arg.startswith(("-delete", "-fprint", "-fls")) for arg in args)
    if program in ("uniq", "xxd"):
        return len(Args(args, "-l -s -c -f" if program == "xxd" else "").operands) < 2
    if program == "sed":
        return _sed_prints(Args(args, "-e --expression"))
    if program in ("awk", "gawk"):
        return not any(re.search(r"system|\||print[^;}]*>|^-[fi]|^--|@", arg) for arg in args)
    if program == "git":
        return _git_reads(call)
    if program == "git-sentry":
        return bool(args) and args[0] in _SENTRY_REPORTS
    return args == ("--version",) or (bool(args) and args[0] in _LISTS.get(program, ()))


def _sed_prints(given: Args) -> bool:
    address = r"(?:\d+|\$|/(?:[^/\\]|\\.)*/)"
    action = r"[pdq=]|s([/|#])(?:(?!\1)[^\\]|\\.)*\1(?:(?!\1)[^\\]|\\.)*\1[gpiI\d]*"
    simple = rf"(?:\s*(?:{address}(?:,\+?{address})?)?!?(?:{action})\s*(?:;|$))+"
    scripts = given.values("-e --expression") or given.operands[:1]
    return not given.has("-i --in-place -f --file") and all(
        re.fullmatch(simple, s) for s in scripts
    )


def _git_reads(call: Call) -> bool:
    own = git_arguments(call)
    if any(not value.startswith(("color.", "core.quotepath")) for value in own.values("-c")):
        return False
    verb, *args = own.operands or ["help"]
    given = Args(args)
    if verb in _GIT:
        return not given.has("--output -O --open-files-in-pager --ext-diff --upload-pack")
    if verb == "sentry":
        return bool(args) and args[0] in _SENTRY_REPORTS
    if verb in ("branch", "tag"):
        filters = given.has("-l --list --contains --merged --no-merged --points-at")
        listing = all(name in _LISTING_OPTIONS for name, _ in given.options)
        return listing and (filters or not given.operands)
    if verb == "config" and (
        given.has("--get --get-all --get-regexp --list -l") or (len(args) == 1 and "." in args[0])
    ):
        return True
    return "".join(given.operands[:1]) in _LISTS.get(f"git {verb}", ())
