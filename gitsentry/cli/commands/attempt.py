import click

from gitsentry.cli.options import json_option, open_project
from gitsentry.cli.output import print_json, say
from gitsentry.continuity.wake.wording import advice
from gitsentry.ops.counters import attempt, close


@click.command()
@click.argument("task")
@click.argument("budget", metavar="[N]", type=click.IntRange(1, 10**6), required=False)
@click.option("-m", "--message", "note", default="", help="What this try does differently.")
@click.option("--close", "closes", is_flag=True, help="The task is solved or given up.")
@json_option
def command(task: str, budget: int | None, note: str, closes: bool, as_json: bool) -> int:
    """Count a try at TASK against a budget of N, across sessions and machines.

    Run it before each try. It exits 1 once the N tries are used up.
    """
    project = open_project()
    if closes:
        counter = close(project, "attempt", task)
    else:
        counter = attempt(project, task, budget or 0, note=note)
    over = counter.total > counter.budget
    if as_json:
        print_json(counter)
    elif closes:
        say(f"Closed {counter.name}.")
    elif over:
        say(advice(counter))
    else:
        last = ", the last one" if counter.spent else ""
        say(f"Attempt {counter.total} of {counter.budget} at {counter.name}{last}.")
    return int(over)
