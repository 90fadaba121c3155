"""Reading a call of git."""

import os

from gitsentry.shell.call import Args, Call, git_arguments

_VALUED = {
    "clean": "-e --exclude",
    "checkout": "-b -B --orphan --conflict",
    "switch": "-c -C --create --force-create --orphan",
    "restore": "-s --source",
    "push": "-o --push-option --repo --receive-pack",
    "rebase": "--onto -x --exec -s -X",
    "commit": "-m --message -F --file -C -c --author --date -t --fixup --trailer",
    "merge": "-m -F -s -X",
    "tag": "-m -F -u",
    "stash": "-m --message",
    "update-ref": "-m",
    "config": "-f --file --type",
}


def subcommand(call: Call) -> tuple[str, Args, str]:
    """The verb, its arguments, and the folder that it acts in."""
    own = git_arguments(call)
    verb, *args = own.operands or [""]
    folder = call.cwd
    for step in (*own.values("-C"), own.value("--work-tree") or call.env.get("GIT_WORK_TREE", "")):
        folder = call._replace(cwd=folder).path(step)
    return verb, Args(args, _VALUED.get(verb, ""), abbreviated=True), os.path.normpath(folder)
