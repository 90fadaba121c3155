"""Commands that are handed to a program which is not known as a wrapper."""

import re
from collections.abc import Iterator
from shlex import join

from gitsentry.guard.effects.verbs import inspects
from gitsentry.shell.call import SHELLS, Call

_BEFORE_COMMAND = ("--", "exec", "run", "foreach", "forall", "each", "ssh", "shell")
_COMMAND_OPTIONS = ("-c", "-e", "-x", "--command", "--commands", "--cmd", "--exec", "--scripts")
_RUN_EACH_ARGUMENT = ("concurrently", "hyperfine", "mprocs", "start-server-and-test", "entr")
# To any other program, `-c` or `--command` may as well bring text to look at.
_RUNS_COMMANDS = (
    r"sh$|term|shell|exec|run|watch|mon$|box$|nix|jail|^(konsole|kitty|alacritty|expect"
    r"|npm|pnpm|yarn|lerna|nx|turbo|ttyd|asciinema|sudo|su|gdb|lldb|valgrind|perf|mr|meta)$"
)
_INTERPRETERS = ("python", "python3", "node", "ruby", "perl")
_FILE_SHELLS = ("sftp", "ftp", "lftp", "smbclient")
# Any word can follow `--` or `run`, so only these are taken for the start of a command.
_KNOWN = SHELLS | frozenset(
    """git rm rimraf shred find sudo psql mysql mongosh redis-cli dropdb docker kubectl helm
    terraform aws gcloud az npx python python3 node rails rake prisma php""".split()
)
_ELSEWHERE = r"ssh|ssm|sftp|ftp|smbclient|run-command|ecs|vm|machine|remote|pod|instance|lima"


def commands(call: Call) -> Iterator[tuple[str, bool, bool]]:
    """Each as shell text, whether it runs on another system, and whether it is surely run."""
    args = call.args
    remote = any(re.search(rf"(^|-|^l)({_ELSEWHERE})", word) for word in (call.program, *args[:2]))
    known = call.program in _RUN_EACH_ARGUMENT or bool(re.search(_RUNS_COMMANDS, call.program))
    known = known or (call.program in _INTERPRETERS and args[:1] in (("-e",), ("-c",)))
    told = any(arg.partition("=")[0] in (*_BEFORE_COMMAND, "-x", "--exec") for arg in args)
    texts = [call.stdin or ""] if call.program in _FILE_SHELLS else []
    for index, (before, arg) in enumerate(zip(call.argv, args, strict=False)):
        name, _, value = arg.partition("=")
        leads = index == 0 and arg == "rm" and "".join(args[1:2]) in ("-r", "-rf", "-fr")
        if leads or (before in _BEFORE_COMMAND and arg in _KNOWN):
            yield join(args[index:]), remote, not inspects(call)
            break
        if before in _COMMAND_OPTIONS or call.program in _RUN_EACH_ARGUMENT:
            texts.append(arg)
        elif name in _COMMAND_OPTIONS:
            texts.append(value)
        elif name == "commands":
            texts += re.findall(r'"([^"]*)"', value) or [value]
    for text in texts:
        if not _KNOWN.isdisjoint(re.findall(r"(?:^|[;&|\n])\s*([\w-]+) ", text)):
            yield text, remote, (remote or known or told) and not inspects(call)
