"""What one agent session leaves for the next."""

import click

from gitsentry.base import clock
from gitsentry.base.text import plural
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import answer, print_json, say
from gitsentry.ops import handoff as handoffs
from gitsentry.ops.context import context

_ADVICE = {
    "filling": "Leave a handoff at the next pause: `git sentry handoff -m TEXT`.",
    "full": "Start a fresh session; it will be given the handoff.",
}


@click.command()
@click.argument("id", default="")
@click.option("-m", "--message", default="", help="A summary: where the work stands, and why.")
@click.option("--next", "remaining", metavar="STEP", multiple=True, help="A step that remains.")
@click.option("--show", is_flag=True, help="Print this branch's open handoffs, or the one with ID.")
@click.option("--done", is_flag=True, help="Stop delivering them, or the one with ID.")
@json_option
def handoff_command(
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
        answer(as_json, {"closed": closed}, f"Closed {plural(len(closed), 'handoff')}.")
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


@click.command()
@click.argument("session", default="")
@json_option
def context_command(session: str, as_json: bool) -> None:
    """Show how full an agent session's context is, and any signs that it is losing track.

    Without SESSION: the session that runs this command, or else the latest in this worktree.
    """
    health = context(open_project(), session)
    if as_json:
        print_json(health)
    elif not health:
        say("No agent session has been recorded here.")
    else:
        say(f"The context is {health}. {_ADVICE.get(health.state, '')}".strip())
        for sign in health.signs:
            say(("Sign of losing track: ", "yellow"), sign)
