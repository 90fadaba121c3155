import click

from gitsentry.base import clock
from gitsentry.base.text import one_line, plural
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops.routing import briefing


@click.command()
@global_option
@json_option
def command(user_wide: bool, as_json: bool) -> None:
    """Show the last route, and the tokens that it saved."""
    last = briefing(open_project(user_wide))
    if as_json:
        print_json(last)
        return
    if last.time:
        say((f"Routed {clock.ago(last.time)}", "bold"), last.request and f": {last.request}")
        for item in last.items:
            name = f"{item.type} {item.name}" if item.path else f"{item.name} {item.id}"
            say("  ", (name, "yellow"), f" {one_line(item.text, 80)}")
        saving = (
            f", against {last.library_tokens:,} for a list of every skill, rule and subagent: "
            f"{last.tokens_saved:,} saved"
        )
        say(f"About {last.tokens:,} tokens{saving if last.tokens_saved else ''}.")
    say(
        f"{plural(last.routes, 'route')} so far, {last.silent_routes:,} of them silent, "
        f"{plural(last.total_tokens, 'token')} in all."
    )
