import click

from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.text import some


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@global_option
@json_option
def command(ids: tuple[str, ...], user_wide: bool, as_json: bool) -> None:
    """Remove records' text from the branch, the journal and the index, for good.

    The chain still verifies, and neither a sync nor an import brings the text back.
    """
    from gitsentry.memory.forget import erase

    result = erase(open_project(user_wide), ids)
    if as_json:
        print_json(result)
        return
    say(f"Erased {some(result.ids)}.")
    if result.quoted_by:
        say(("Other records quote the same words.", "yellow"), " To erase them too:")
        say(f"  git sentry erase {'--global ' * user_wide}{' '.join(result.quoted_by[:50])}")
    if result.team_fault:
        say(
            (f"The text is still on the team's server: {result.team_fault}.", "yellow"),
            " It goes at the next `git sentry team publish` or background run.",
        )
    if result.published:
        say(
            (f"The brain was published, so the text may be in {some(result.published)}.", "yellow"),
            " Run `git sentry brain publish` again and force-push it; clones keep their copies.",
        )
