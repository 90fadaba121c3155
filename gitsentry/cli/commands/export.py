import json
import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

import click

from gitsentry.base import disk
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.memory.exchange import export_records


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Write to this file, not standard output.")
@click.option("-k", "--kind", "kinds", multiple=True, help="Only records of this kind.")
@click.option("--since", default="", metavar="WHEN", help="Only since a date, or the last 30d.")
@click.option("--team", is_flag=True, help="Only what the team may read: no prompts or commands.")
@global_option
@json_option
def command(
    output: str | None,
    kinds: tuple[str, ...],
    since: str,
    team: bool,
    user_wide: bool,
    as_json: bool,
) -> None:
    """Print every record as JSON lines, oldest first, for `import` to read.

    It is your backup, so it holds your private records too.
    """
    records = export_records(open_project(user_wide), kinds=kinds, since=since, team=team)
    if output in (None, "-"):
        _write(records, sys.stdout)
        return
    draft = f"{output}.{os.urandom(4).hex()}.tmp"  # a failure must not cost the last backup
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            _write(records, file)
        os.replace(draft, str(output))
    finally:
        disk.remove(draft)


def _write(records: Iterable[dict[str, Any]], stream: TextIO) -> None:
    stream.writelines(json.dumps(record) + "\n" for record in records)
