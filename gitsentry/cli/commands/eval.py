import click

from gitsentry.base.text import one_line
from gitsentry.cli.options import json_option, open_covering
from gitsentry.cli.output import print_json, say
from gitsentry.guard.evaluate import evaluate


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option("--no-built-in", is_flag=True, help="Leave out the rule packs' own examples.")
@json_option
def command(files: tuple[str, ...], no_built_in: bool, as_json: bool) -> int:
    """Judge example commands under the active policy, and report the misses.

    Your own cases come from FILES, or from .gitsentry-cases.toml. No command is run.
    """
    result = evaluate(open_covering(), files, built_in=not no_built_in)
    if as_json:
        print_json(result)
    else:
        for miss in result.misses:
            kind = "destructive" if miss.got.destructive else "not destructive"
            say(("miss  ", "red"), one_line(miss.command), (f"  ({miss.source})", "dim"))
            say(
                f"      expected {miss.expect}, got {miss.got.action} ({kind}): ",
                "; ".join(miss.got.reasons) or "read-only",
            )
        say(f"{result.passed:,} of {result.cases:,} cases pass.")
    return int(bool(result.misses))
