import click

from gitsentry.cli.main import cli, write_topics
from gitsentry.cli.registry import TOPICS


@click.command()
@click.argument("words", nargs=-1, metavar="[COMMAND]...")
@click.option("-a", "--all", "everything", is_flag=True, help="List every command, by topic.")
@click.pass_context
def command(context: click.Context, words: tuple[str, ...], everything: bool) -> None:
    """Explain a command, or list them all."""
    if not everything:
        cli.main([*words, "-h"], "git sentry", standalone_mode=False)
        return
    formatter = context.make_formatter()
    write_topics(formatter, TOPICS)
    click.echo(formatter.getvalue(), nl=False)
