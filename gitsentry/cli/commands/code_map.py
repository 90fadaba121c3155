import sys

import click

from gitsentry.base.text import plural
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.code.skipping import counted
from gitsentry.ops import code_map
from gitsentry.project import Project

_BY_NAME = "by name only"


@click.command()
@click.argument("text", nargs=-1)
@click.option("-n", "--limit", type=int, default=code_map.FILES, help="The most files to show.")
@click.option("--max-tokens", type=int, default=code_map.MAP_TOKENS, help="The size of the map.")
@json_option
def locate(text: tuple[str, ...], limit: int, max_tokens: int, as_json: bool) -> None:
    """Find the files and symbols that a task or a traceback is about.

    With - the text is read from stdin. With no text, it prints a map of the repository.
    """
    task = sys.stdin.buffer.read().decode(errors="replace") if text == ("-",) else " ".join(text)
    project = Project.open()
    if not task.strip():
        shown = code_map.repository_map(project, max_tokens)
        print_json(shown["files"]) if as_json else say(shown["text"])
        return
    found = code_map.locate(project, task, limit)
    if as_json:
        print_json(found)
        return
    for hit in found:
        spans = zip(hit["symbols"], hit["lines"], strict=True)
        names = ", ".join(f"{name}:{line}" for name, (line, _) in spans)
        say((hit["path"], "bold"), (f"  {hit['score']:.0%}", "dim"), names and f"  {names}")
        say((f"    {'; '.join(hit['reasons'])}", "dim"))
        if hit["tests"]:
            say(f"    tests: {', '.join(hit['tests'])}")
        for incident in hit["incidents"]:
            say((f"    incident: {incident}", "yellow"))
        for rule in hit["rules"]:
            say((f"    rule: {rule}", "cyan"))
    if not found:
        say("No file matches.", err=True)


@click.command()
@click.argument("name")
@click.option(
    "-n", "--limit", type=click.IntRange(1), default=50, help="The most places to print as text."
)
@json_option
def symbol(name: str, limit: int, as_json: bool) -> None:
    """Show where a function, class or other name is defined, what it calls and who uses it."""
    found = code_map.symbol(Project.open(), name)
    if as_json:
        print_json(found)
        return
    definitions, references = found["definitions"], found["references"]
    for entry in definitions[:limit]:
        say((f"{entry['path']}:{entry['line']}", "bold"), f"  {entry['kind']} {entry['name']}")
        say(f"    {entry['text']}")
        for callee in entry["callees"]:
            note = f"  ({_BY_NAME})" if callee["by_name"] else ""
            say(f"    calls {callee['name']}  {callee['path']}:{callee['line']}", (note, "dim"))
    if len(definitions) > limit:
        say(f"and {len(definitions) - limit:,} more; see --limit")
    if not definitions:
        skipped = counted(found["skipped"])
        say("No definition was found.", skipped and f" Files that were skipped: {skipped}.")
    for by_name in (False, True):
        group = [entry for entry in references if entry["by_name"] == by_name]
        if group:
            heading = plural(len(group), "reference") + (f" {_BY_NAME}" if by_name else "")
            say("\n", (heading, "bold"))
        for entry in group[:limit]:
            within = f"  in {entry['within']}" if entry["within"] else ""
            say(f"  {entry['path']}:{entry['line']}", (within, "dim"), f"  {entry['text']}")
        if len(group) > limit:
            say(f"  and {len(group) - limit:,} more; see --limit")
