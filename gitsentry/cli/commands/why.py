import re

import click

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.paths import from_root, open_covering
from gitsentry.ops import attribution

_NO_TEXT = "not kept here: prompts reach only their writer's own machines"


@click.command()
@click.argument("place", metavar="PATH:LINE")
@click.option("--at", "revision", metavar="COMMIT", default="", help="The file as of this commit.")
@json_option
def command(place: str, revision: str, as_json: bool) -> None:
    """Tell why a line is there: the prompt, the agent's own words, its tests and the commit."""
    # Compilers add a column, and a code host's links end in #L12.
    if not (parts := re.fullmatch(r"(?s)(.+?)(?::|#L)([0-9]{1,9})(?::[0-9]+)?:?", place.strip())):
        raise SentryError(f"{place!r} names no line", "Give PATH:LINE, such as src/app.py:12.")
    project = open_covering(lenient=True)
    found = attribution.why(project, from_root(project, [parts[1]])[0], int(parts[2]), revision)
    if as_json:
        print_json(found)
        return
    (number, step, origin), reason = found.line, found.reason
    say((f"{found.path}:{number}", "bold"))
    if step:
        when = clock.ago(step.time) if step.time else ""
        about = ", ".join(filter(None, (step.host, reason.model or step.model, when)))
        _row("Session", f"{step.session} ({about})")
        _row("Prompt", reason.prompt or (_NO_TEXT if step.change else "not in git-ai's note"))
        _row("Shared by", reason.teammate)
        _row("Agent said", reason.explanation)
        _row("Call", reason.command or step.tool)
        _row("Tests", "\n".join(reason.tests) or ("none recorded" if reason.prompt else ""))
        _row("Change", step.change)
    else:
        say("No agent is known to have written this line.")
    commit = f"{origin.commit[:12]} {project.redact(origin.subject)} ({origin.author})"
    _row("Commit", commit if origin.commit else "not committed yet")


def _row(name: str, text: str) -> None:
    for number, line in enumerate(text.strip().splitlines()):
        say((f"{'' if number else name:<11} ", "dim"), line)
