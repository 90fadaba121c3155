"""Commands that are known to change nothing. Every other command gets a save point first.

A mistake here loses data, so options are admitted by name and any doubt counts against them.
"""

import re
from collections.abc import Sequence

from gitsentry.base.events import Tool
from gitsentry.shell.call import SHELLS, Args, Call, git_arguments
from gitsentry.shell.walk import Trace, trace
from gitsentry.shell.writes import writes_of

# No argument makes these write a file or run a program. `tee`'s files count as writes.
_ALWAYS = frozenset(
    """: [ test true false let cd pushd popd dirs pwd echo printf read set unset shift exit return
    for select done fi break continue wait sleep type which whereis whatis ls cat tac head tail wc
    nl grep egrep fgrep zgrep zcat cut tr paste join comm column fold fmt rev seq expr bc diff cmp
    stat du df free uptime ps pgrep lsof id whoami groups uname nproc arch date printenv locale
    basename dirname realpath readlink jq od hexdump strings md5sum md5 sha1sum sha256sum
    sha512sum shasum cksum eza exa tee yes lsblk lscpu getconf""".split()
)
# Program -> the options with which it only reads.
_OPTIONS = {
    "rg": r"-[^-].*|--(?!pre$|pre=|hostname-bin).*",
    "fd": r"-[^-xX]*|--(?!exec).*",
    "ag": r"-[^-].*|--(?!pa).*",
    "sort": r"-[bdfghiMnrRsuVzc]*([kt].*)?|--(reverse|unique|\w+-sort|key=.*)",
    "uniq": r"-[cdDuiz]*|--(count|repeated|unique)",
    "xxd": r"-[pbiuC]|-[lscg]\d*",
    "tree": r"-[adfFiChsJLIP]+\d*|--(dirsfirst|gitignore|prune|noreport|du)",
    "base64": r"-[dDi]|-w\d*|--decode",
    "yq": r"-[rePMC]+|-o=?\w*",
    "file": r"-[biILz]+|--mime[\w-]*",
    "bat": r"-[pnA]+|--(plain|style=.*|paging=never)",
    "man": r"-[kfw]",
    "sed": r"-[nErsz]*e?|--(quiet|silent)",
    "awk": r"-[Fv].*",
    "gawk": r"-[Fv].*",
    "docker": r"(?!--(config|context|host)).*",
    "kubectl": r"(?!--(profile|cache|log|kubeconfig)).*",
    "env": r"-[iu0]",
    "time": r"-[pv]",
    "timeout": r"-[skv]|--(foreground|preserve-status|\w+=\w+)",
    "nice": r"-n?\d*",
    "stdbuf": r"-[ioe]\w+",
    "command": r"-[pvV]",
    "builtin": r"--",
    "xargs": r"-[0rt]*([InPLd].*)?|--(null|no-run-if-empty)",
}
# Wrappers, with their options that take a value.
_PASSES_ON = {"env": "-u", "timeout": "-s -k", "nice": "-n", "xargs": "-I -n -P -L -d"}
_PASSES_ON |= dict.fromkeys(("time", "stdbuf", "command", "builtin"), "")
TEXT_TOOLS = _OPTIONS.keys() - {"docker", "kubectl"}  # their words are never subcommands
_TELL_VERSION = r"(python|pip|node|npm|ruby|perl|php|java|gcc|clang|make|cmake|uv|gh|docker)[\d.]*"
_GIT = frozenset(
    """status log diff show blame annotate grep shortlog describe rev-parse rev-list ls-files
    ls-tree cat-file merge-base name-rev for-each-ref show-ref show-branch diff-tree diff-files
    diff-index range-diff cherry count-objects check-ignore check-attr whatchanged verify-commit
    verify-tag version help var""".split()
)
_GIT_OWN = frozenset("-C -c -P --no-pager --no-optional-locks --git-dir --version --help".split())
_GIT_ACTS = r"--(ou|op|ext-)|-\w*O"  # --output, --open-files-in-pager, --ext-diff, however cut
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
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_CHANGES_PROGRAMS = (
    *("PATH", "path", "LD_", "DYLD_", "GIT", "BASH", "ENV", "ZDOTDIR", "PS4", "HOME", "XDG_"),
    *("RIPGREP", "LESS", "MAN", "BAT_", "KUBE", "DOCKER", "NODE_", "HUSKY", "SKIP"),
)
# These builtins evaluate array subscripts, and so run a substitution that arrives as quoted text.
_EVALUATES = ("[", "test", "let", "printf", "read", "unset", "for", "set")


def may_change_files(tool: Tool, cwd: str) -> bool:
    if tool.kind != "shell":
        return tool.kind != "read"
    return not is_read_only(trace(tool.command, cwd, tool.dialect))


def is_read_only(trace: Trace) -> bool:
    return (trace.complete and trace.certain) and all(
        (not call.guessed or call.program in _ALWAYS - {"tee"} or not call.argv)
        and changes_nothing(call)
        and not any(writes_of(call))
        for call in trace.calls
    )


def changes_nothing(call: Call) -> bool:
    """The program itself, leaving aside its redirects and the calls that it wraps."""
    for name, value in call.env.items():
        steers = name.startswith(_CHANGES_PROGRAMS) or name.endswith("PAGER")
        if (steers and value != "cat") or "$(" in value or "`" in value:
            return False
    if not call.argv:
        return True
    program, args = call.program, call.args
    if "/" in call.argv[0] and call.argv[0].rpartition("/")[0] not in _SYSTEM_FOLDERS:
        return False
    if program in _ALWAYS:
        return program not in _EVALUATES or not any(re.search(r"\[\s*(\$\(|`)", a) for a in args)
    if program in SHELLS:
        return call.wraps and args[:1] in (("-c",), ("-lc",), ("-ec",))
    if program == "find":
        return not any(arg.startswith(("-delete", "-fprint", "-fls")) for arg in args)
    if program == "git":
        return _git_reads(call)
    if program == "git-sentry":
        return _sentry_reports(args)
    if args == ("--version",):
        return bool(re.fullmatch(_TELL_VERSION, program))
    return program in _OPTIONS and _reads_with_these_options(call)


def _reads_with_these_options(call: Call) -> bool:
    program, args = call.program, call.args
    own = args
    if program in _PASSES_ON:  # the options after the command are the command's
        own = args[: len(args) - len(Args(args, _PASSES_ON[program], ordered=True).operands)]
    if not all(re.fullmatch(_OPTIONS[program], arg) for arg in own if arg.startswith("-")):
        return False
    if program in _PASSES_ON:
        return call.wraps or not args or (program == "command" and args[0] in ("-v", "-V"))
    if program in ("uniq", "xxd"):  # a second file is written to, and a glob may name two
        names = Args(args, "-l -s -c -g" if program == "xxd" else "").operands
        return len(names) < 2 and not re.search(r"[*?[]", "".join(names))
    if program == "sed":
        return _sed_prints(Args(args, "-e"))
    if program in ("awk", "gawk"):
        code = "".join(Args(args, "-F -v").operands[:1])
        return not re.search(r"(?s)system|@|\|", code.replace("||", "")) and (
            ">" not in code.partition("print")[2]
        )
    return program not in _LISTS or "".join(args[:1]) in _LISTS[program]


def _sed_prints(given: Args) -> bool:
    address = r"(?:\d+|\$|/(?:[^/\\]|\\.)*/)"
    action = r"[pdq=]|s([/|#])(?:(?!\1)[^\\]|\\.)*\1(?:(?!\1)[^\\]|\\.)*\1[gpiI\d]*"
    simple = rf"(?:\s*(?:{address}(?:,\+?{address})?)?!?(?:{action})\s*(?:;|$))+"
    return all(re.fullmatch(simple, s) for s in given.values("-e") or given.operands[:1])


def _sentry_reports(args: Sequence[str]) -> bool:
    erases = any(arg.startswith("--erase") for arg in args)
    return bool(args) and args[0] in _SENTRY_REPORTS and not erases


def _git_reads(call: Call) -> bool:
    own = git_arguments(call)
    if any(name not in _GIT_OWN for name, _ in own.options) or any(
        not value.startswith(("color.", "core.quotepath")) for value in own.values("-c")
    ):
        return False
    verb, *args = own.operands or ["help"]
    given = Args(args)
    if any(re.match(_GIT_ACTS, arg) for arg in args):
        return False
    if verb in _GIT:
        return True
    if verb == "sentry":
        return _sentry_reports(args)
    if verb in ("branch", "tag"):
        filters = given.has("-l --list --contains --merged --no-merged --points-at")
        listing = all(name in _LISTING_OPTIONS for name, _ in given.options)
        return listing and (filters or not given.operands)
    if verb == "config" and (
        Args(args, ordered=True).has("--get --get-all --get-regexp --list -l")
        or (len(args) == 1 and "." in args[0])
    ):
        return True
    # In `git stash -m list`, the word is an option's value.
    action = args[0] if given.operands else ""
    return action in _LISTS.get(f"git {verb}", ())
