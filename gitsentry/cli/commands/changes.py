import click

from gitsentry.base import clock
from gitsentry.base.text import one_line, some
from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.paths import from_root, open_covering
from gitsentry.ops import changes as ops

_SHOWN = 20


@click.command()
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--session", metavar="ID", default="", help="Only this session's; `last` works too.")
@click.option("--prompt", metavar="ID", default="", help="Only what this prompt led to.")
@click.option("-n", "limit", type=click.IntRange(0), help="How many: 20, or all as JSON; 0 is all.")
@click.option("--all", "everywhere", is_flag=True, help="Also those of other worktrees.")
@json_option
def command(
    paths: tuple[str, ...],
    session: str,
    prompt: str,
    limit: int | None,
    everywhere: bool,
    as_json: bool,
) -> None:
    """List what changed and who changed it, step by step, newest first."""
    project = open_covering(lenient=True)
    count = _SHOWN if limit is None and not as_json else limit or None
    found = ops.changes(
        project,
        session=session,
        prompt=prompt,
        paths=from_root(project, paths),
        limit=count and count + 1,
        everywhere=everywhere,
    )
    if as_json:
        print_json(found[:count])
        return
    heading = None
    for change, summary, prompt_text in found[:count]:
        step = change.step
        if step and heading != (heading := (step.session, step.prompt)):
            who = f"{step.host} session {step.session[:8]}"
            asked = f", prompt {step.prompt[:8]}" if step.prompt else ""
            say((who + asked, "dim"), (f"  {one_line(prompt_text, 70)}".rstrip(), "bold"))
        heading = heading if step else None
        files = some(change.paths, 3)
        doubt = f"  (uncertain; at work: {some([s[:8] for s in change.suspects])})"
        short = one_line(summary, 70)
        say(
            "  " if step else "",
            (change.id, "cyan"),
            f"  {clock.ago(change.time):<15} {short}",
            ("" if short.endswith(files) else f"  → {files}", "dim"),
            (f"  in {change.worktree}" if everywhere else "", "dim"),
            (doubt if change.suspects else "", "yellow"),
        )
    if not found:
        say("No change is known. They are the differences between save points.")
        return
    more = "-n 0 lists all. " if count and len(found) > count else ""
    say((f"{more}`git sentry revert ID` takes one back, and keeps the rest.", "dim"))
