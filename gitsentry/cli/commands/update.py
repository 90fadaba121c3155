import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.hosts.installed import agents_state, git_hooks_state
from gitsentry.ops.update.upgrade import check, update
from gitsentry.project import Project


@click.command()
@click.option("--check", "only_check", is_flag=True, help="Only look. Exits 1 if there is one.")
@json_option
def command(only_check: bool, as_json: bool) -> int:
    """Upgrade gitsentry from the source that it was installed from, and renew the hooks.

    A clone is fast-forwarded first. The hooks of this repository and the user-wide ones are
    renewed, where `init` installed them. Exits 1 if one could not be.
    """
    result = check() if only_check else update(_hooked())
    if as_json:
        print_json(result)
    elif result.updated:
        say(f"Installed gitsentry {result.version} from {result.source}")
        for place in result.renewed:
            say("Renewed the user-wide hooks." if place == "global" else "Renewed the hooks here.")
        say("Run `git sentry init` in other repositories to renew theirs.")
        for problem in result.problems:
            say((problem, "yellow"), err=True)
    elif result.available:
        say(f"{result.source} has changed. Run `git sentry update`.")
    elif result.available is None:
        say(f"{result.source} cannot be compared. `git sentry update` installs it again.")
    else:
        say(f"gitsentry {result.version} is up to date with {result.source}")
    return int(bool(result.available or result.problems))


def _hooked() -> list[Project]:
    here = Project.anywhere(lenient=True)
    projects = [here] if here.is_global else [here, Project.user_wide(lenient=True)]
    return [p for p in projects if git_hooks_state(p).read() or agents_state(p).read()]
