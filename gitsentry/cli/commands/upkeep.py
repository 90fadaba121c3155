"""The commands that tidy what is stored."""

import click

from gitsentry.base.text import plural, some
from gitsentry.base.units import duration
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.hosts.maintenance import maintain
from gitsentry.memory.tidy import tidy


@click.command()
@click.option("-n", "--dry-run", is_flag=True, help="Say what would be done, and do nothing.")
@click.option(
    "--older-than",
    default="90d",
    metavar="AGE",
    show_default=True,
    help="How old a record must be to retire when its files are gone.",
)
@global_option
@json_option
def gc_command(dry_run: bool, older_than: str, user_wide: bool, as_json: bool) -> None:
    """Hide duplicate records, retire those about deleted files, and run maintenance."""
    try:
        age = duration(older_than)
    except ValueError as error:
        raise click.UsageError(f"--older-than must be {error}.") from None
    project = open_project(user_wide)
    result = tidy(project, dry_run=dry_run, age=age)
    if not dry_run:
        maintain(project)
    if as_json:
        print_json(result)
        return
    for ids, done, planned, noun in (
        (result.duplicates, "Hid", "Would hide", "duplicate"),
        (result.retired, "Retired", "Would retire", "record"),
    ):
        listing = f": {some(ids)}" if ids else "."
        say(f"{planned if dry_run else done} {plural(len(ids), noun)}{listing}")


@click.command()
@global_option
@json_option
def maintain_command(user_wide: bool, as_json: bool) -> int:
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
