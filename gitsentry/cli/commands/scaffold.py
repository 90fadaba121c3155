import click

from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.continuity.scaffold.write import scaffold


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    """Create CONTEXT.md, PLANNING.md, TASKS.md and WORKFLOW.md, or refresh their marked sections.

    Text outside the gitsentry:begin and gitsentry:end marks is never changed.
    """
    outcomes = scaffold(open_project(), dry_run=dry_run)
    if as_json:
        print_json(outcomes)
        return
    for path, status in outcomes:
        would = "would be " * (dry_run and status in ("created", "refreshed"))
        say(f"{path}: {would}{status}" + ", since it has no marked section" * (status == "kept"))
