import click

from gitsentry.cli import reference


@click.command()
@click.option("--markdown", is_flag=True, help="Print Markdown instead.")
def command(markdown: bool) -> None:
    """Print the man page.

    `git sentry --help` shows it where man can find it. If your installer left it out, save it
    as ~/.local/share/man/man1/git-sentry.1.
    """
    print(*(reference.markdown() if markdown else reference.roff()), sep="\n")
