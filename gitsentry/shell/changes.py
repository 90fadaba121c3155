"""The paths that one call would change, and how."""

from collections.abc import Iterator
from typing import Literal

from gitsentry.shell.call import Args, Call
from gitsentry.shell.output import found_by
from gitsentry.shell.writes import copy_operands, writes_of

Change = Literal["deletes", "empties", "overwrites", "changes", "moves"]
DELETERS = ("rm", "grm", "unlink", "shred", "srm", "wipe", "rimraf", "del-cli", "del", "premove")
_FILTERS = ("cat", "sort", "uniq", "sed", "awk", "grep", "head", "tail", "cut", "jq", "git")
_PRECIOUS = (".db", ".sqlite", ".sqlite3", ".sql", ".csv", ".json", ".py", ".md")


def changes(call: Call) -> Iterator[tuple[str, Change]]:
    """Each path that the call changes, and how."""
    for write in writes_of(call):
        empties = write.empties or (write.whole and _wipes(call, write.path))
        yield write.path, "empties" if empties else "overwrites" if write.whole else "changes"
    if not Args(call.args).has("--help --version"):
        yield from ((call.path(name), change) for name, change in _named(call) if name)


def _wipes(call: Call, path: str) -> bool:
    """Whether what is written is noise, or was to come from the very file that it replaces."""
    if call.program == "dd":
        noise = {"if=/dev/zero", "if=/dev/urandom", "if=/dev/random"} & set(call.args)
        sized = any(arg.startswith("count=") for arg in call.args)
        fixture = sized and "conv=notrunc" not in call.args and not path.endswith(_PRECIOUS)
        return bool(noise) and not fixture
    if call.program in ("echo", "printf") and path.endswith(_PRECIOUS[:3]):
        return True
    targets = [name for operator, name in call.redirects if operator == ">"]
    sources = [arg.rpartition(":")[2] for arg in call.args]
    return call.program in _FILTERS and any(n in sources and call.path(n) == path for n in targets)


def _named(call: Call) -> Iterator[tuple[str, Change]]:
    program, args = call.program, call.args
    if program in DELETERS:
        names = Args(args, "-n -s --iterations --size" if program == "shred" else "").operands
        yield from ((name, "deletes") for name in names)
    elif program in ("find", "gfind") and "-delete" in args and "-empty" not in args:
        yield from ((name, "deletes") for name in found_by(call))
    elif program == "mv":
        sources, target = copy_operands(call)
        yield from ((name, "deletes" if target == "/dev/null" else "moves") for name in sources)
    elif program in ("chmod", "chown", "chgrp"):
        yield from ((name, "changes") for name in args if name[:1] not in "-+" and "/" in name)
    elif program == "tar" and "--remove-files" in args:
        yield from ((name, "deletes") for name in Args(args, "-f -C").operands[-1:])
    elif program == "rsync":
        given = Args(args, "-e --exclude --include --filter -f --rsh")
        if len(given.operands) > 1 and not given.has("-n --dry-run --list-only"):
            *sources, target = given.operands
            if any(name.startswith("--del") for name, _ in given.options) and ":" not in target:
                yield target.rstrip("/") + "/*", "deletes"
            if given.has("--remove-source-files"):
                yield from ((f"{n}*" if n.endswith("/") else n, "deletes") for n in sources)
