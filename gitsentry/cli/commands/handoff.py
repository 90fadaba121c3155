import click

from gitsentry.base import clock
from gitsentry.base.text import plural
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops import handoff as handoffs


@click.command()
@click.argument("id", default="")
@click.option("-m", "--message", default="", help="A summary: where the work stands, and why.")
@click.option("--next", "remaining", metavar="STEP", multiple=True, help="A step that remains.")
@click.option("--show", is_flag=True, help="Print this branch's open handoffs, or the one with ID.")
@click.option("--done", is_flag=True, help="Stop delivering them, or the one with ID.")
@json_option
def command(
    id: str, message: str, remaining: tuple[str, ...], show: bool, done: bool, as_json: bool
) -> None:
    """Leave a handoff for the next agent session on this branch, and print it as a prompt.

    The goal, commits, changed files, failures, last test and open tasks are filled in.
    """
    if show + done + bool(message or remaining) > 1 or (id and not (show or done)):
        raise click.UsageError("write one with -m TEXT, or name one after --show or --done.")
    project = open_project()
    if done:
        closed = handoffs.done(project, id)
        if as_json:
            print_json({"closed": closed})
        else:
            say(f"Closed {plural(len(closed), 'handoff')}.")
        return
    found = handoffs.show(project, id) if show else [handoffs.handoff(project, message, remaining)]
    if as_json:
        print_json(found if show else found[0])
        return
    for handoff in found:
        when = f"from {clock.ago(handoff['time'])}" if show else "saved"
        say((f"Handoff {handoff['id']}, {when}. As a prompt:", "dim"), err=True)
        say(handoff["prompt"])
    if not found:
        say("This branch has no open handoff.")
