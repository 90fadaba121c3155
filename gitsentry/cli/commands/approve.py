"""`git sentry approve`."""

import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.hosts.approvals import approve, pending
from gitsentry.project import Project


@click.command("approve")
@click.argument("code", required=False)
@json_option
def command(code: str | None, as_json: bool) -> None:
    """Let a call through once, on a host that cannot ask you itself.

    CODE is in the refusal. Without it, the calls that wait are listed. An approval holds for an
    hour, for the same call in the same folder.
    """
    project = Project.covering()
    requests = [approve(project, code)] if code else pending(project)
    if as_json:
        print_json(requests[0] if code else requests)
    elif code:
        say(f"Approved once: {requests[0].call}\nTell the agent to try again.")
    elif not requests:
        say("No call is waiting.")
    else:
        for request in requests:
            say((request.code, "yellow"), f" {request.host} in {request.cwd}: {request.call}")
            say((f"  {request.reason}", "dim"))
