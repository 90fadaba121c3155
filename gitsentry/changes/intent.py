"""What a tool call is about to do to the files, as far as its arguments tell."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.events import Edit, Tool
from gitsentry.changes.lines import MAX_BYTES, Text, words
from gitsentry.changes.model import Manner
from gitsentry.git.loose import object_id
from gitsentry.git.repo import Repo
from gitsentry.recorder.evidence import is_test
from gitsentry.shell.call import UNKNOWN, Args, Call
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.output import output
from gitsentry.shell.readonly import changes_nothing
from gitsentry.shell.walk import trace
from gitsentry.shell.writes import writes_of

_MAX_PATHS = 500
_FETCHES = frozenset(
    """am checkout checkout-index cherry-pick clone merge pull read-tree rebase reset restore revert
    sentry sparse-checkout stash submodule subtree switch worktree bisect lfs""".split()
)
_OTHER_CLIENTS = frozenset("gh glab gt jj hg svn git-sentry".split())
_COPIERS = frozenset("cp mv ln install".split())
_UNPACKERS = frozenset("tar unzip gunzip 7z rsync scp curl wget dd ditto".split())
_READERS = frozenset("cat head tail sed awk grep rg sort uniq cut tr tac jq git curl wget".split())
_EDITORS = frozenset("sed gsed tee sponge touch truncate echo printf cat".split())
_FORMATS = re.compile(
    r"(?:\S*/)?(?:black|blue|yapf|autopep8|isort|ruff|prettier|eslint|biome|dprint|stylelint"
    r"|go(?:fmt|fumpt|imports)|rustfmt|clang-format|shfmt|rubocop|standardrb|ktlint|swiftformat"
    r"|stylua|php-cs-fixer|pre-commit|treefmt|dos2unix|unix2dos|expand|unexpand|spotless\w*"
    r"|(?:\w+:)?(?:fmt|format|reformat|lint)(?:[:-]\w+)?(?:\.sh|\.py)?)"
)
_PATH_LIKE = re.compile(r"(?<![\w@+./-])[\w@+./-]{1,200}\.\w+")
_IN_BACKGROUND = re.compile(r"(?<![&|<>])&(?![&>])|\b(?:nohup|setsid|disown)\b")
_QUOTED = re.compile(r"""<<[\s\S]*|'[^']*'|"[^"]*\"""")


class Promise(NamedTuple):
    """What a file tool said that it would write. It holds checksums, and no text."""

    blob: str = ""  # the file afterwards, if that can be foreseen
    words: Sequence[int] = ()  # those of the lines that it adds or removes


class Intent(NamedTuple):
    named: Mapping[str, Manner] = {}  # the files that it says it will change
    other: Manner | None = None  # how it may change any other file; None if it cannot
    promises: Mapping[str, Promise] = {}
    tests: bool = False  # it only runs tests, which seldom change a file that exists
    background: bool = False  # it may go on after the call has ended
    # Known once it has ended:
    fetched: bool = False  # it moved HEAD, other than by making commits
    earlier: Sequence[str] = ()  # files that changed while it waited for approval


def intent_of(repo: Repo, tool: Tool, cwd: str) -> Intent:
    if tool.kind == "write":
        return _of_edits(repo, tool)
    if tool.kind == "shell":
        return _of_command(repo, tool, cwd)
    return Intent(other="generated")


def edits_by_path(repo: Repo, tool: Tool) -> dict[str, list[Edit]]:
    by_path: dict[str, list[Edit]] = {}
    for edit in tool.edits:
        for path in _inside(repo, edit.path):
            by_path.setdefault(path, []).append(edit)
    return by_path


def _of_edits(repo: Repo, tool: Tool) -> Intent:
    by_path = edits_by_path(repo, tool)
    promises = {
        path: _promise(os.path.join(repo.root, path), edits)
        for path, edits in by_path.items()
        if not path.endswith(".ipynb")  # a notebook stores its cells in another spelling
    }
    return Intent(dict.fromkeys(by_path, "typed"), None, promises)


def _promise(path: str, edits: list[Edit]) -> Promise:
    small = os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES
    before = disk.read_bytes(path) if small else b""
    after = edited(before, edits)
    said = [_encoded(text) for edit in edits for text in (edit.old or "", edit.new)]
    said += set(Text(before).lines).symmetric_difference(Text(after).lines)
    return Promise(object_id("blob", after), sorted(words(b"\n".join(said))))


def edited(content: bytes, edits: Sequence[Edit]) -> bytes:
    """A file after these edits. One whose old text is not in it, as in a patch, does nothing."""
    for edit in edits:
        old, new = _encoded(edit.old or ""), _encoded(edit.new)
        if old not in content:
            old, new = (text.replace(b"\n", b"\r\n") for text in (old, new))
        content = content.replace(old, new) if old else new if edit.old is None else content
    return content


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _of_command(repo: Repo, tool: Tool, cwd: str) -> Intent:
    traced = trace(tool.command, cwd, tool.dialect)
    acting = [c for c in traced.calls if not (c.remote or c.wraps or changes_nothing(c))]
    manners = {manner for call in acting if (manner := _manner(call))}
    named: dict[str, Manner] = {}
    copies = set()
    for call in traced.calls:
        for write in writes_of(call) if not call.remote else ():
            manner = _written(call, write.text)
            if any(sign in write.path for sign in (UNKNOWN, "*", "?", "[")):
                manners.add(manner)
                continue
            for path in _inside(repo, write.path):
                named[path] = "moved" if path in copies else manner
                if manner == "moved" and call.program != "mv":  # a rename keeps origins
                    copies.add(path)
    if not (traced.complete and traced.certain):
        manners.add("generated")
    other = _weakest(manners, acting)
    bare = _QUOTED.sub("", tool.command[:20_000])
    tests = other == "generated" and all(
        is_test(" ".join(call.argv)) for call in acting if _manner(call) == "generated"
    )
    tests = tests and is_test(tool.command)
    if other == "generated" and not tests:
        mentioned = dict.fromkeys(_PATH_LIKE.findall(tool.command[:20_000]))
        paths = (p for name in list(mentioned)[:50] for p in _inside(repo, os.path.join(cwd, name)))
        named = dict.fromkeys(paths, other) | named
    if len(named) > _MAX_PATHS:
        named, other = {}, other or _weakest(set(named.values()), acting)
    background = tool.input.get("run_in_background") or tool.input.get("is_background")
    detached = _IN_BACKGROUND.search(bare) and not re.search(r"\bwait\b", bare)
    return Intent(named, other, tests=tests, background=bool(background or detached))


def _manner(call: Call) -> Manner | None:
    """How this program changes files that it does not name as its output."""
    program = call.program
    if program == "git":
        verb, given, _ = subcommand(call)
        if verb == "apply":
            return _patching(call)
        only_branches = given.has("-b -c --create") and not given.operands
        return "fetched" if verb in _FETCHES and not only_branches else "moved"
    if program == "patch":
        return _patching(call)
    if program in _OTHER_CLIENTS:
        return "fetched"
    if not program or (program in _EDITORS and any(writes_of(call))):
        return None
    copies = program in _COPIERS or program in _UNPACKERS or program in ("rm", "mkdir", "chmod")
    starts = (word for word in call.argv[:4] if not word.startswith("-"))
    return "moved" if copies or any(map(_FORMATS.fullmatch, starts)) else "generated"


def _patching(call: Call) -> Manner:
    return "generated" if call.stdin and UNKNOWN not in call.stdin else "moved"


def _written(call: Call, text: str) -> Manner:
    if call.program in _COPIERS or call.program in _UNPACKERS:
        return "moved"
    known = text.replace(UNKNOWN, "").strip() or UNKNOWN not in text + output(call)
    if known:
        return "typed"
    return "moved" if call.program in (*_READERS, "tee", "echo", "printf") else _program(call)


def _program(call: Call) -> Manner:
    return _manner(call) or "generated"


def _weakest(manners: set[Manner], acting: list[Call]) -> Manner | None:
    """A script beside a formatter still writes lines; beside `git pull`, nobody can tell which."""
    if "fetched" in manners:
        return "fetched"
    imports = any(call.program in _UNPACKERS or _copies_folder(call) for call in acting)
    if manners & {"typed", "generated"} and not imports:
        return "generated"
    return "moved" if manners else None


def _copies_folder(call: Call) -> bool:
    spread = any(sign in arg for arg in call.args for sign in (UNKNOWN, "*"))
    return call.program == "cp" and (spread or Args(call.args).has("-r -R -a --recursive"))


def _inside(repo: Repo, path: str) -> Iterator[str]:
    """Its name in the repository, and that of the file to which it links."""
    if "\0" not in path:
        yield from filter(None, {repo.relative(path), repo.relative(os.path.realpath(path))})
