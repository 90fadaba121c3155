"""Programs that run other programs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.shell.call import SHELLS, UNKNOWN, Args, Call, git_arguments
from gitsentry.shell.output import found_by


class Inner(NamedTuple):
    """What a wrapper runs: a program with its arguments, or shell text."""

    argv: Sequence[str] = ()
    text: str = ""
    folder: str = ""
    remote: bool = False
    powershell: bool = False
    reads_stdin: bool = True
    fed: bool = False  # the wrapper supplies some of the arguments
    throwaway: bool = False


_UV = "--with --python -p --project --directory --package --extra --group --env-file --from"
CONTAINER_OPTIONS = (
    "-e --env -u --user -w --workdir -v --volume -p --publish --name --network --net --env-file "
    "--entrypoint --mount --platform -l --label -m --memory --cpus --index --add-host --gpus "
    "--volumes-from --restart -h --hostname --shm-size --health-cmd --cap-add --tmpfs --pull"
)
# Words that start the wrapper -> its options that take a value, and operands before the command.
_LOCAL: dict[str, tuple[str, int]] = {
    **dict.fromkeys(("builtin", "nohup", "setsid", "busybox", "unbuffer", "chronic"), ("", 0)),
    **dict.fromkeys(("command", "caffeinate", "noglob", "winpty", "xvfb-run", "rtk"), ("", 0)),
    **dict.fromkeys(("sudo", "doas", "pkexec"), ("-u -g -h -p -C -D -R -T -U --user --group", 0)),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "npm x", "bun x"), ("-p --package", 0)),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), ("--package", 0)),
    **dict.fromkeys(("uv run", "uvx", "uv tool run", "pipx run"), (_UV + " --spec", 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run"), ("", 0)),
    **dict.fromkeys(("bundle exec", "pixi run", "devbox run", "asdf exec", "spring"), ("", 0)),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), ("-n -p --name --prefix", 0)),
    **dict.fromkeys(("timeout", "gtimeout"), ("-s -k --signal --kill-after", 1)),
    **dict.fromkeys(("env", "cross-env"), ("-u -C --unset --chdir", 0)),
    **dict.fromkeys(("nice", "ionice"), ("-n -c --adjustment", 0)),
    **dict.fromkeys(("taskset", "chrt", "direnv exec", "gosu"), ("", 1)),
    **dict.fromkeys(("strace", "ltrace"), ("-e -o -p -s", 0)),
    "time": ("-f -o", 0),
    "exec": ("-a", 0),
    "stdbuf": ("-i -o -e", 0),
    "flock": ("-w -E --timeout", 1),
    "dotenv": ("-e -f -v", 0),
    "wsl": ("-d -u", 0),
    "screen": ("-S -c -t", 0),
    "chroot": ("", 1),
}
_AFTER_DASHES = ("doppler", "op", "aws-vault", "mise", "infisical", "dotenvx", "chamber")
_CLUSTERS = ("kubectl", "oc", "k", "lxc", "incus", "multipass", "gcloud", "vagrant")
_ENGINES = ("docker", "podman", "nerdctl", "docker-compose", "podman-compose")
_SSH = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"


def unwrap(call: Call) -> list[Inner]:
    program, args = call.program, call.args
    if program in SHELLS or program in ("source", "."):
        return _shell(call)
    if program in ("eval", "watch"):
        return [Inner(text=" ".join(Args(args, "-n --interval", ordered=True).operands))]
    if program == "tmux" and args[:1] in (("send-keys",), ("send",), ("new",), ("new-session",)):
        keys = Args(args[1:], "-t -s -n -c -x -y", ordered=True).operands
        return [Inner(text=" ".join(key for key in keys if key not in ("Enter", "C-m")))]
    if program in ("at", "batch") and call.stdin:
        return [Inner(text=call.stdin, reads_stdin=False)]
    if program == "trap":
        return [Inner(text=text) for text in Args(args).operands[:1]]
    if program in ("xargs", "parallel"):
        return _xargs(call)
    if program in ("find", "gfind", "fd", "fdfind"):
        return list(_find(call))
    if program in ("su", "runuser", "script", "nix-shell", "flock") and (
        text := Args(args, "-c --command --run").value("-c --command --run")
    ):
        return [Inner(text=text)]
    if program in ("powershell", "pwsh", "cmd"):
        flags = [n for n, arg in enumerate(args) if arg.lower() in ("-c", "-command", "/c", "//c")]
        return [Inner(text=" ".join(args[n + 1 :]), powershell=True) for n in flags[:1]]
    return _elsewhere(call) or _prefix(call)


def sentry_words(call: Call) -> list[str]:
    """What follows `git sentry`; nothing for any other program."""
    if call.program == "git":
        words = list(git_arguments(call).operands)
        return words[1:] if words[:1] == ["sentry"] else []
    return list(call.args) if call.program in ("git-sentry", "gitsentry") else []


def _prefix(call: Call) -> list[Inner]:
    program, args = call.program, call.args
    takes_dashes = program in _AFTER_DASHES or sentry_words(call)[:2] == ["secret", "run"]
    if takes_dashes and "--" in args:
        return [Inner(args[args.index("--") + 1 :])]
    if program.startswith("python") and args[:1] == ("-m",):
        return [Inner(args[1:])]
    if program in ("uv", "poetry", "pdm", "pnpm", "npm", "yarn"):  # options may precede `run`
        own = "-C --directory --project --filter -F --dir --prefix --cwd --workspace"
        args = tuple(Args(args, own, ordered=True).operands)
    for length in (2, 1, 0):
        if spec := _LOCAL.get(" ".join((program, *args[:length]))):
            given = Args(args[length:], spec[0], ordered=True)
            if (program == "command" and given.has("-v -V")) or given.has("--unregister"):
                return []
            argv = given.operands[spec[1] :]
            if program == "env" and given.has("-S"):
                return [Inner(text=" ".join(argv))]
            if argv and program in ("npx", "bunx", "pnpx", "uvx", "pnpm", "yarn"):
                argv[0] = re.sub(r"(?<=\w)@[\w.^~]+$", "", argv[0])
            folder = given.value("--chdir -C" if program == "env" else "--chdir --directory -D")
            return [Inner(argv, folder=folder)] if argv else []
    return []


def _shell(call: Call) -> list[Inner]:
    words = ["-o" if re.fullmatch(r"-[a-z]+o", arg) else arg for arg in call.args]  # -euo pipefail
    given = Args(words, "-o -O --rcfile", ordered=True)
    if given.has("-n"):
        return []
    if given.has("-c") and given.operands:
        return [Inner(given.operands[1:], given.operands[0])]
    if call.stdin and (given.has("-s") or given.operands[:1] in ([], ["-"], ["/dev/stdin"])):
        return [Inner(text=call.stdin, reads_stdin=False)]
    return []


def _xargs(call: Call) -> list[Inner]:
    valued = "-I -J -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter --jobs --arg-file"
    given = Args(call.args, valued, ordered=True)
    argv, items = given.operands or ["echo"], (call.stdin or UNKNOWN).split()
    if ":::" in argv:
        argv, items = argv[: argv.index(":::")], argv[argv.index(":::") + 1 :]
    if len(argv) == 1 and call.program == "parallel":
        argv = argv[0].split()
    mark = given.value("-I -J") or "{}"
    if any(mark in word for word in argv):
        filled = ([word.replace(mark, item) for word in argv] for item in items[:50])
        return [Inner(words, fed=True) for words in filled]
    return [Inner([*argv, *items], reads_stdin=False, fed=True)]


def _find(call: Call) -> Iterator[Inner]:
    runs = ("-exec", "-execdir", "-ok", "-okdir")
    if call.program.startswith("fd"):
        runs = ("-x", "-X", "--exec", "--exec-batch")
    words = iter(call.args)
    for word in words:
        if word in runs:
            argv: list[str] = []
            while (part := next(words, ";")) not in (";", "+"):
                argv.append(part)
            if not any("{}" in part for part in argv) and call.program.startswith("fd"):
                argv.append("{}")
            for item in found_by(call)[:50]:
                yield Inner([part.replace("{}", item) for part in argv], fed=True)


def _container(call: Call) -> list[Inner]:
    words, own = list(call.args), "-f --file -p --project-name -H --context --profile --env-file"
    while (words := Args(words, own, ordered=True).operands) and words[0] in (
        "compose",
        "container",
    ):
        del words[0]
    given = Args(words[1:], CONTAINER_OPTIONS, ordered=True)
    argv, shares = given.operands[1:], given.has("-v --volume --mount --volumes-from")
    if not argv or words[0] not in ("exec", "run"):
        return []
    new = words[0] == "run" and not any("compose" in word for word in call.argv)
    return [Inner(argv, remote=True, throwaway=new and not shares)]


def _remotely(argv: Sequence[str]) -> list[Inner]:
    inner = Inner(text=argv[0]) if len(argv) == 1 else Inner(argv)
    return [inner._replace(remote=True)] if argv else []


def _elsewhere(call: Call) -> list[Inner]:
    program, args = call.program, call.args
    if program == "sshpass":
        return [Inner(Args(args, "-p -f", ordered=True).operands)]
    if program in ("ssh", "mosh", "pssh", "adb"):
        after_host = Args(args, _SSH + " -s", ordered=True).operands
        if program == "adb" and after_host[:1] != ["shell"]:
            return []
        if words := Args(after_host[1:], _SSH, ordered=True).operands:
            return [Inner(text=" ".join(words), remote=True)]
        return [Inner(text=call.stdin, remote=True, reads_stdin=False)] if call.stdin else []
    if program in _ENGINES:
        return _container(call)
    if program in _CLUSTERS and "--" in args and {"exec", "run", "ssh", "rsh"} & set(args):
        return _remotely(args[args.index("--") + 1 :])
    if program in ("kubectl", "oc") and args[:1] in (("exec",), ("rsh",)):
        argv = Args(args[1:], "-n --namespace -c --container", ordered=True).operands[1:]
        return [Inner(argv, remote=True)] if argv else []
    if program in ("heroku", "railway", "dokku") and args[:1] == ("run",):
        return _remotely(Args(args[1:], "-a --app -r --remote", ordered=True).operands)
    if program in ("gcloud", "fly", "flyctl", "vagrant", "ansible") and (
        "ssh" in args or (program == "ansible" and "state=" not in " ".join(args))
    ):
        names = "-a --args" if program == "ansible" else "-c -C --command"
        return [Inner(text=text, remote=True) for text in Args(args, names).values(names)]
    return []
