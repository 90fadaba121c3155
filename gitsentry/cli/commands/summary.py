import click

from gitsentry.base.text import plural
from gitsentry.changes.summary import as_markdown
from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.ops import attribution


@click.command()
@click.argument("revisions", metavar="[RANGE]", default="")
@click.option("--agent-trace", is_flag=True, help="Print Agent Trace records, one a line, instead.")
@click.option("--write-notes", is_flag=True, help="Write git-ai's notes on the commits instead.")
@json_option
def command(revisions: str, agent_trace: bool, write_notes: bool, as_json: bool) -> None:
    """Write Markdown for a pull request: what was asked, decided and tested, and who wrote what.

    RANGE is A..B, or A for A..HEAD. By default it is the commits that the main branch lacks.
    """
    if agent_trace and write_notes:
        raise click.UsageError("give --agent-trace or --write-notes, not both")
    project = open_project()
    if agent_trace:
        records = attribution.agent_trace(project, revisions)
        for value in [records] if as_json else records:
            print_json(value)
    elif write_notes:
        _notes(attribution.write_notes(project, revisions), as_json)
    elif as_json:
        print_json(attribution.summary(project, revisions))
    else:
        say(as_markdown(attribution.summary(project, revisions)))


def _notes(result: dict[str, list[str]], as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    kept = f" {plural(len(result['kept']), 'commit')} had one already." if result["kept"] else ""
    say(f"Wrote {plural(len(result['written']), 'note')} to refs/notes/ai.{kept}")
    if result["written"]:
        say(("`git push origin refs/notes/ai` shares them.", "dim"))
