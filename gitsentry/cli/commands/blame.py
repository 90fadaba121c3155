import click

from gitsentry.base.text import one_line
from gitsentry.changes.blame import Line
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.paths import from_root, open_covering
from gitsentry.ops.blame import blame, shown_lines


@click.command()
@click.argument("path", type=click.Path())
@click.option("--at", "revision", metavar="COMMIT", default="", help="The file as of this commit.")
@json_option
def command(path: str, revision: str, as_json: bool) -> None:
    """Show which agent session wrote each line of a file, committed or not.

    Any other line shows the author of its commit. `git sentry why PATH:LINE` tells the rest.
    """
    project = open_covering(lenient=True)
    found = blame(project, from_root(project, [path])[0], revision)
    if as_json:
        print_json(found.lines)
        return
    names = list(map(_who, found.lines))
    width, digits = max(map(len, names), default=0), len(str(len(names)))
    for line, name, text in zip(found.lines, names, shown_lines(project, found), strict=False):
        say(
            (f"{line.origin.commit[:8]:<8} ", "dim"),
            (f"{name:<{width}}", "cyan" if line.step else "dim"),
            (f" {line.time[:10]:<10} {line.number:>{digits}} ", "dim"),
            text,
        )


def _who(line: Line) -> str:
    if line.step:
        return one_line(f"{line.step.host} {line.step.session[:8]}", 24)
    return one_line(line.origin.author, 24) if line.origin.commit else "-"
