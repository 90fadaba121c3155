"""The commands that hide records, and erase them."""

import click

from gitsentry.base.text import one_line, some
from gitsentry.cli.erasing import show_remains
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.memory.forget import forget
from gitsentry.ops.erasure import erase


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("-m", "--reason", default="", help="Why, for the log.")
@global_option
@json_option
def forget_command(ids: tuple[str, ...], reason: str, user_wide: bool, as_json: bool) -> None:
    """Hide records from recall and routing. Their text stays; `erase` removes it."""
    records = forget(open_project(user_wide), ids, reason=reason)
    if as_json:
        print_json({"ids": [record.id for record in records]})
        return
    for record in records:
        say("Forgot ", (record.id, "yellow"), f" {one_line(record.text, 70)}")


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@global_option
@json_option
def erase_command(ids: tuple[str, ...], user_wide: bool, as_json: bool) -> None:
    """Remove records' text from the brain, save point labels and replays, for good.

    The chain still verifies, and neither a sync nor an import brings the text back.
    """
    result = erase(open_project(user_wide), ids)
    if as_json:
        print_json(result)
        return
    say(f"Erased {some(result.ids)}.")
    if result.quoted_by:
        say(("Other records quote the same words.", "yellow"), " To erase them too:")
        say(f"  git sentry erase {'--global ' * user_wide}{' '.join(result.quoted_by[:50])}")
    show_remains(result)
