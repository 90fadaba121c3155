import click

from gitsentry.base.text import plural
from gitsentry.brain.verify import Problem, verify
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.savepoints.integrity import problems


@click.command()
@global_option
@json_option
def command(user_wide: bool, as_json: bool) -> int:
    """Check the records' hash chains and the save points' objects, and name what is damaged."""
    project = open_project(user_wide)
    damage = [Problem("unreadable", "", 0, "", detail) for detail in problems(project)]
    report = verify(project.ledger)
    report = report._replace(ok=report.ok and not damage, problems=[*report.problems, *damage])
    if as_json:
        print_json(report)
    elif report.ok:
        counts = f"{plural(report.records, 'record')} from {plural(report.replicas, 'replica')}"
        say(("ok", "green"), f": {counts}")
    else:
        for problem in report.problems:
            say((problem.summary(), "red"))
        say("`git sentry doctor --fix` mends what it can, and names what it cannot.")
    return int(not report.ok)
