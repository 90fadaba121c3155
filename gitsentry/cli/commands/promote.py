import os

import click

from gitsentry.base.text import plural
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import answer, print_json, say
from gitsentry.ops import proposals


@click.group()
def command() -> None:
    """Turn recurring violations and fixed commands into rules and skill drafts."""


@command.command("list")
@json_option
def list_proposals(as_json: bool) -> None:
    """Show the open proposals."""
    found = proposals.proposals(open_project())
    if as_json:
        print_json(found)
        return
    for proposal in found:
        about = f" {proposal.becomes}, seen {plural(proposal.times, 'time')}"
        say((proposal.id, "yellow"), (about, "dim"), f"\n  {proposal.text}")
    if not found:
        say("No proposals.")


@command.command()
@click.argument("id")
@click.option("--as", "becomes", type=click.Choice(["rule", "skill"]), help="What to make of it.")
@click.option("-m", "--text", help="Your own wording.")
@json_option
def approve(id: str, becomes: str | None, text: str | None, as_json: bool) -> None:
    """Make a must-apply rule, or a draft in .claude/skills."""
    result = proposals.approve(open_project(), id, text=text, becomes=becomes or "")
    if as_json:
        print_json(result)
    elif result.path:
        say(f"Wrote the draft {os.path.relpath(result.path)}. Read it before you commit it.")
    else:
        say("Added the rule ", (result.record, "yellow"), f": {result.proposal.text}")


@command.command()
@click.argument("id")
@json_option
def reject(id: str, as_json: bool) -> None:
    """Drop a proposal, so that it is not made again."""
    proposal = proposals.reject(open_project(), id)
    answer(as_json, proposal, f"Rejected {proposal.id}.")


@command.command()
@click.argument("id")
@json_option
def reopen(id: str, as_json: bool) -> None:
    """Take back an approval or a rejection, with its rule or its unedited draft."""
    result = proposals.reopen(open_project(), id)
    answer(as_json, result, f"Reopened {result.id}.")
