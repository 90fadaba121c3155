"""Counting cycles, tries and open loops."""

import click

from gitsentry.base import clock
from gitsentry.cli.options import json_option
from gitsentry.cli.output import answer, print_json, say
from gitsentry.continuity.wake.wording import advice
from gitsentry.ops.counters import attempt, close, open_counters, thought, tick, touch
from gitsentry.project import Project


@click.command()
@json_option
def tick_command(as_json: bool) -> None:
    """Count one cycle of work. After enough of them, the agent is told to step back."""
    counter = tick(Project.anywhere())
    answer(
        as_json,
        counter,
        advice(counter) if counter.spent else f"Cycle {counter.total} of {counter.budget}.",
    )


@click.command()
@click.argument("text", nargs=-1)
@json_option
def thought_command(text: tuple[str, ...], as_json: bool) -> None:
    """Record that the agent stepped back, and reset the ticks. TEXT is kept as a note."""
    counter = thought(Project.anywhere(), " ".join(text))
    answer(as_json, counter, "Stepped back: the cycle count is 0.")


@click.command()
@click.argument("task")
@click.argument("budget", metavar="[N]", type=click.IntRange(1, 10**6), required=False)
@click.option("-m", "--message", "note", default="", help="What this try does differently.")
@click.option("--close", "closes", is_flag=True, help="The task is solved or given up.")
@json_option
def attempt_command(task: str, budget: int | None, note: str, closes: bool, as_json: bool) -> int:
    """Count a try at TASK against a budget of N, across sessions and machines.

    Run it before each try. It exits 1 once the N tries are used up.
    """
    project = Project.anywhere()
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


@click.command()
@click.argument("loop")
@click.option("-m", "--message", "note", default="", help="Where it stands, or the next step.")
@click.option("--close", "closes", is_flag=True, help="It needs no more attention.")
@json_option
def touch_command(loop: str, note: str, closes: bool, as_json: bool) -> None:
    """Open LOOP, something to come back to, or mark it as looked after.

    `wake` names a loop that has gone cold.
    """
    project = Project.anywhere()
    counter = close(project, "loop", loop) if closes else touch(project, loop, note=note)
    if as_json:
        print_json(counter)
    else:
        verb = "Closed" if closes else "Opened" if counter.total == 1 else "Touched"
        say(f"{verb} {counter.name}.")


@click.command()
@json_option
def counters_command(as_json: bool) -> None:
    """List the open counters: ticks, retry budgets and loops.

    `thought`, `attempt TASK --close` and `touch LOOP --close` end them.
    """
    counters = open_counters(Project.anywhere())
    if as_json:
        print_json(counters)
        return
    for counter in reversed(counters):
        used = f"{counter.total} of {counter.budget}" if counter.budget else ""
        parts = (counter.name, used, clock.ago(counter.time), counter.note)
        say(
            (f"{counter.kind:8}", "red" if counter.spent else "dim"), ", ".join(filter(None, parts))
        )
    if not counters:
        say("No counter is open.")
