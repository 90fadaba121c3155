"""Searching the brain, and building its index."""

import os
from typing import Any

import click

from gitsentry.base.text import one_line, plural, some
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.cli.progress import show_progress
from gitsentry.memory.ranking.hit import Hit
from gitsentry.ops.search import reindex, search


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("-n", "--limit", default=10, show_default=True, help="How many records to show.")
@click.option(
    "--kind", "kinds", multiple=True, help="Only this kind; routine ones too. Repeatable."
)
@click.option("--severity", default="", help="Only this severity; `high+` is high and above.")
@click.option("--file", default="", metavar="PATH", help="Only records about this file or folder.")
@click.option("--tag", default="", help="Only records with this tag.")
@click.option("--session", default="", metavar="ID", help="Only this agent session's records.")
@click.option("--author", default="", help="Only records by this author.")
@click.option("--since", default="", metavar="WHEN", help="From this date, or age such as 7d.")
@click.option("--until", default="", metavar="WHEN", help="Up to and including this date.")
@click.option("--as-of", default="", metavar="WHEN", help="Answer with what held at that time.")
@click.option("--team", is_flag=True, help="Search every repository in the team index.")
@click.option("--full", is_flag=True, help="Show each record's whole text.")
@global_option
@json_option
def recall_command(
    words: tuple[str, ...], file: str, full: bool, user_wide: bool, as_json: bool, **options: Any
) -> None:
    """Search the brain by meaning and by keyword, best first.

    A search first fetches the embedding model if it is missing, and embeds the records that
    are new. Superseded, expired and forgotten records are left out.
    """
    if not (query := " ".join(words)).strip():
        raise click.UsageError("the query is empty.")
    # A query may itself be an option, such as --force; beside other words it is a typing error.
    if len(words) > 1 and (unknown := [w for w in words if w[:2] == "--" and " " not in w]):
        raise click.UsageError(
            f"there is no option {unknown[0]}; to search for it, quote the query."
        )
    path = os.path.abspath(file) if file and not user_wide else file
    project = open_project(user_wide)
    hits, notes = search(
        project, query, file=path, download=True, progress=show_progress, **options
    )
    for note in notes:
        say((note, "yellow"), err=True)
    if as_json:
        print_json(hits)
        return
    for hit in hits:
        _show(hit, full)
    if not hits:
        say("Nothing found.")


def _show(hit: Hit, full: bool) -> None:
    record = hit.record
    confidence = record.data.get("confidence")
    labels = [
        hit.kind,
        record.severity,
        hit.time[:10],
        record.credit,
        "don't" if record.data.get("negative") else "",
        "" if confidence is None else f"confidence {confidence}",
        "" if hit.source == "project" else f"[{hit.source}]",
    ]
    stale = f"  stale: {hit.stale}" if hit.stale else ""
    heading = one_line(" ".join(labels), 200)
    say((one_line(hit.id, 200), "cyan"), "  ", (heading, "dim"), (stale, "yellow"))
    for line in hit.text.splitlines() if full else [hit.passage]:
        say(f"    {line}")
    if record.files:
        say((f"    {one_line(some(record.files), 300)}", "dim"))
    if hit.kind == "exchange" and hit.source == "project" and not record.teammate:
        say((f"    git sentry replay {one_line(record.session, 200)}", "dim"))


@click.command()
@click.option("--update", is_flag=True, help="Keep what is indexed, and add what is missing.")
@click.option("--team", is_flag=True, help="Rebuild this repository's part of the team index.")
@global_option
@json_option
def reindex_command(update: bool, team: bool, user_wide: bool, as_json: bool) -> None:
    """Rebuild the search index from the brain branch.

    Searches keep the index up to date by themselves, so this is for an index that is in doubt,
    or to wait for a large import to be embedded.
    """
    result = reindex(open_project(user_wide), update=update, team=team, progress=show_progress)
    if as_json:
        print_json(result)
        return
    say(f"Indexed {plural(result.records, 'record')}, {result.embedded:,} of them by meaning too.")
    if result.note:
        say((f"Not embedded: {result.note}", "yellow"))
