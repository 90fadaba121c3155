import click

from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.hosts.maintenance import maintain


@click.command()
@global_option
@json_option
def command(user_wide: bool, as_json: bool) -> int:
    """Fold the journal, thin old save points and pack the store.

    Hooks start this in the background when it is due.
    """
    failed = maintain(open_project(user_wide))
    if as_json:
        print_json({"ok": not failed, "failed": failed})
    else:
        for name, cause in failed.items():
            say((f"{name}: ", "red"), cause)
    return 2 if failed else 0
