import json
from typing import IO

import click

from gitsentry.base.plain import plain
from gitsentry.cli.options import json_option
from gitsentry.cli.output import say
from gitsentry.hosts.setup.doctor import CHECKS
from gitsentry.ops.health import run_checks
from gitsentry.project import Project
from gitsentry.secrets.audit import audit
from gitsentry.secrets.report import as_markdown, sections

_MOST_ROWS = 50


@click.command()
@click.option("--format", "form", type=click.Choice(["text", "markdown", "json"]))
@click.option("--markdown", is_flag=True, help="Print Markdown, as --format markdown does.")
@click.option(
    "-o",
    "--output",
    type=click.File("w", encoding="utf-8", atomic=True, lazy=True),
    help="Write the report to a file: JSON if its name ends in .json, otherwise Markdown.",
)
@click.option("--no-history", is_flag=True, help="Leave out the scan of past commits.")
@json_option
def command(
    form: str | None, markdown: bool, output: IO[str] | None, no_history: bool, as_json: bool
) -> int:
    """Report secrets, dangerous code, exposed .env and key files, and the hooks' health.

    Exits 1 for a secret or an exposed file. Dangerous code and health are only reported.
    """
    project = Project.open()
    result = audit(project, run_checks(project, CHECKS), history=not no_history)
    if as_json or form == "json" or (output and not form and output.name.endswith(".json")):
        click.echo(json.dumps(plain(result)), output)
    elif markdown or form == "markdown" or output:
        click.echo(as_markdown(result), output, nl=False)
    else:
        for title, _, rows, advice in sections(result):
            say((title, "bold"), ": none" if not rows else f": {len(rows):,}")
            for first, *rest in rows[:_MOST_ROWS]:
                say("  ", (first, "cyan"), "  ", "  ".join(rest))
            if len(rows) > _MOST_ROWS:
                say(f"  and {len(rows) - _MOST_ROWS:,} more, which --markdown lists")
            if rows and advice:
                say(("  " + advice, "yellow"))
    return int(result.failed)
