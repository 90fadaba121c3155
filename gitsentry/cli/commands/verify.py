import click

from gitsentry.brain.verify import verify
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.text import plural


@click.command()
@global_option
@json_option
def command(user_wide: bool, as_json: bool) -> int:
    """Check the hash chains, and name any edited, dropped or reordered record."""
    report = verify(open_project(user_wide).ledger)
    if as_json:
        print_json(report)
    elif report.ok:
        counts = f"{plural(report.records, 'record')} from {plural(report.replicas, 'replica')}"
        say(("ok", "green"), f": {counts}")
    else:
        for problem in report.problems:
            say((problem.summary(), "red"))
        say("`git sentry doctor --fix` keeps all that is intact and sets the rest aside.")
    return int(not report.ok)
