import click

from gitsentry.cli.options import global_option, json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.recordings import open_recordings
from gitsentry.ops.sessions import resume


@click.command()
@click.argument("id", default="")
@global_option
@json_option
def command(id: str, user_wide: bool, as_json: bool) -> None:
    """Let a session that the circuit breaker stopped go on; with no ID, all of them.

    A budget that was spent starts afresh, unless you have changed its limit.
    """
    lifted = resume(open_recordings(user_wide), id)
    if as_json:
        print_json(lifted)
        return
    for trip in lifted:
        say(f"Resumed {trip.session}, which was stopped because {trip.reason}.")
    if any(trip.spent for trip in lifted):
        say("The same amount may be used once more. A limit that you change counts from the start.")
    elif not lifted:
        say("That session is not stopped." if id else "No session is stopped.")
