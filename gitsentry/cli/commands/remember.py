import os
import sys
from typing import Any

import click

from gitsentry.brain.kinds import KNOWLEDGE_KINDS
from gitsentry.brain.record import SEVERITIES
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops.records import remember


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option(
    "-k",
    "--kind",
    type=click.Choice(KNOWLEDGE_KINDS, case_sensitive=False),
    metavar="KIND",
    help=f"One of {', '.join(KNOWLEDGE_KINDS)}. By default a note, or with --must-apply a fact.",
)
@click.option("-f", "--file", "files", multiple=True, help="A file or folder that it is about.")
@click.option("-t", "--tag", "tags", multiple=True, help="A tag, or several with commas.")
@click.option("-s", "--severity", type=click.Choice(SEVERITIES, case_sensitive=False))
@click.option("--supersedes", multiple=True, metavar="ID", help="A record that this replaces.")
@click.option("--key", help="A name for the subject; a later record with it replaces this one.")
@click.option("--must-apply", is_flag=True, help="Always hand it to the agent, asked or not.")
@click.option("--negative", "--dont", is_flag=True, help="It names something not to do.")
@click.option("--confidence", type=float, help="From 0 to 1.")
@click.option("--valid-from", metavar="WHEN", help="A date, or a duration from now.")
@click.option("--valid-until", metavar="WHEN", help="Its last day, or a duration such as 30d.")
@click.option(
    "--when-path", "when_paths", multiple=True, metavar="GLOB", help="Only for work on these paths."
)
@click.option(
    "--when-tag", "when_tags", multiple=True, metavar="TAG", help="Only for work on this topic."
)
@click.option(
    "--when-phase", "when_phases", multiple=True, metavar="PHASE", help="Only in this phase."
)
@click.option("--author", help="Who says so.")
@click.option("--session", help="The agent session; by default the one that runs this.")
@global_option
@json_option
def command(
    text: tuple[str, ...], files: tuple[str, ...], user_wide: bool, as_json: bool, **options: Any
) -> None:
    """Store a decision, fact, incident or note. TEXT `-` is read from standard input."""
    given = {name: value for name, value in options.items() if value is not None}
    record = remember(
        open_project(user_wide),
        sys.stdin.read(2 << 20).removeprefix("\ufeff") if text == ("-",) else " ".join(text),
        files=files if user_wide else [os.path.abspath(file) for file in files],
        **given,
    )
    if as_json:
        print_json(record)
        return
    say(f"Remembered {record.kind} ", (record.id, "yellow"))
    for label, values in (
        ("tags", record.tags),
        ("likely cause", [record.data["cause"]] if "cause" in record.data else []),
        ("supersedes", record.data.get("supersedes")),
        ("related", record.data.get("related")),
    ):
        if values:
            say((f"  {label}: {', '.join(values)}", "dim"))
