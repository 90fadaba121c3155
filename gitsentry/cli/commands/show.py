import click

from gitsentry.base.text import one_line
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.memory.terms import conditions
from gitsentry.ops.show import EDGES, Shown, show


@click.command()
@click.argument("id")
@click.option("--depth", type=click.IntRange(0, 10), default=1, help="How many edges to follow.")
@click.option("--edge", "edges", type=click.Choice(EDGES), multiple=True, help="Only this kind.")
@global_option
@json_option
def command(id: str, depth: int, edges: tuple[str, ...], user_wide: bool, as_json: bool) -> None:
    """Show a record, its earlier and later versions, and the records linked to it."""
    shown = show(open_project(user_wide), id, depth=depth, edges=edges or EDGES)
    if as_json:
        print_json(shown)
        return
    record = shown.record
    say((record.id, "yellow"), f" {record.kind}, {shown.standing}")
    for label, value in _fields(shown).items():
        if value:
            say((f"{label + ':':<12}", "dim"), str(value))
    say("\n", *(f"    {line}\n" for line in record.text.splitlines()))
    if len(shown.history) > 1:
        say(("History", "bold"))
        for standing, version in shown.history:
            about = f" {version.time[:10]} {standing:<11} {one_line(version.signed_text, 70)}"
            say("  ", (version.id, "yellow"), about)
    if shown.edges:
        say(("Edges", "bold"))
    for step in shown.edges:
        edge = " ".join(filter(None, (step.source if step.depth > 1 else "", step.edge, step.via)))
        text = one_line(step.record.signed_text, 70)
        say("  " * step.depth, (f"{edge} -> ", "dim"), (step.record.id, "yellow"), f" {text}")


def _fields(shown: Shown) -> dict[str, object]:
    record, data = shown.record, shown.record.data
    states = {
        file.path: f" (now {file.now})" if file.state == "renamed" else f" ({file.state})"
        for file in shown.files
        if file.state != "present"
    }
    when = conditions(record)._asdict()
    return {
        "time": record.time,
        "author": record.author,
        "teammate": record.teammate,
        "session": record.session,
        "severity": record.severity,
        "commit": record.commit[:12],
        "key": record.key,
        "files": ", ".join(path + states.get(path, "") for path in record.files),
        "stale": shown.stale,
        "tags": ", ".join(record.tags),
        "cause": shown.cause,
        "terms": ", ".join(n.replace("_", " ") for n in ("must_apply", "negative") if data.get(n)),
        "when": "; ".join(f"{name} {', '.join(items)}" for name, items in when.items() if items),
        "confidence": str(data.get("confidence", "")),
        "from": data.get("valid_from"),
        "until": data.get("valid_until"),
    }
