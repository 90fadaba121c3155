import click

from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops.context import context

_ADVICE = {
    "filling": "Leave a handoff at the next pause: `git sentry handoff -m TEXT`.",
    "full": "Start a fresh session; it will be given the handoff.",
}


@click.command()
@click.argument("session", default="")
@json_option
def command(session: str, as_json: bool) -> None:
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
