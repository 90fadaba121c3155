import click

from gitsentry.base.text import one_line
from gitsentry.cli.options import global_option, json_option
from gitsentry.cli.output import Colour, print_json, say
from gitsentry.cli.recordings import open_recordings
from gitsentry.ops.replay import Action, Replay, Step, replay
from gitsentry.recorder.filing import headline
from gitsentry.recorder.model import Prompt, Turn, dollars

_WIDTH = 200
_DIFF: dict[str, Colour] = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("id", default="last")
@click.option("--from", "first", type=click.IntRange(1), default=1, help="The first turn to show.")
@click.option("-n", "limit", type=click.IntRange(1), help="How many turns.")
@click.option("-p", "--patch", is_flag=True, help="Show each change to the files in full.")
@click.option("--full", is_flag=True, help="Show all the text that was kept.")
@global_option
@json_option
def command(
    id: str, first: int, limit: int | None, patch: bool, full: bool, user_wide: bool, as_json: bool
) -> None:
    """Show a session turn by turn, with its file changes; by default, the latest.

    With --json, this is the session's export.
    """
    found = replay(open_recordings(user_wide), id, limit=limit, offset=first - 1, patches=patch)
    if as_json:
        print_json(found)
        return
    _show_header(found)
    # A turn's input holds the prompt, but some hosts report no turns.
    prompts = [] if found.session.turns else found.prompts
    timeline: list[tuple[str, Step | Action | Prompt]] = [
        *((prompt.time, prompt) for prompt in prompts),
        *((step.turn.time, step) for step in found.turns),
        *((action.call.time, action) for action in found.calls),
    ]
    for _, item in sorted(timeline, key=lambda pair: pair[0]):
        if isinstance(item, Prompt):
            say()
            _show_text("> ", item.text, full)
        elif isinstance(item, Action):
            _show_call(item, full)
        else:
            _show_turn(item.turn, full)
            for action in item.calls:
                _show_call(action, full)


def _show_header(found: Replay) -> None:
    session = found.session
    say((f"Session {session.id}", "bold"), f"  {session.started[:19]}Z  {session.branch}")
    say(headline(session))
    if session.metadata:
        say(one_line("  ".join(f"{k}={v}" for k, v in session.metadata.items()), _WIDTH))
    if session.parent:
        say(f"Parent: {session.parent}")
    for child in found.children:
        say(f"Child: {child.id}  {headline(child)}")
    if session.last_trip:
        say((f"The breaker tripped: {session.last_trip}", "red"))


def _show_turn(turn: Turn, full: bool) -> None:
    about = "~" if turn.estimated else ""
    facts = (
        turn.time[11:19],
        turn.model,
        turn.agent and f"subagent {turn.agent}",
        f"{about}{turn.input_tokens:,} in, {about}{turn.output_tokens:,} out",
        turn.cache_read_tokens and f"{turn.cache_read_tokens:,} read from cache",
        turn.cache_write_tokens and f"{turn.cache_write_tokens:,} written to cache",
        dollars(turn.cost),
        turn.latency_ms and f"{turn.latency_ms / 1000:.1f} s",
        turn.savepoint and f"save point {turn.savepoint}",
    )
    say()
    say(
        (f"Turn {turn.number}", "cyan"),
        ("" if turn.status == "ok" else f" {turn.status}", "red"),
        ("".join(f"  {fact}" for fact in facts if fact), "dim"),
    )
    for mark, text in (("> ", turn.input), ("< ", turn.output), ("! ", turn.error)):
        _show_text(mark, text, full)


def _show_call(action: Action, full: bool) -> None:
    call = action.call
    subject = call.command or ", ".join(call.paths) or call.input
    say(
        (f"  {call.name}", "bold"),
        f" {subject if full else one_line(subject, _WIDTH)}",
        ("  failed" if call.failed else "", "red"),
    )
    if full or call.failed:
        _show_text("  ", call.output if full else call.output.strip().rpartition("\n")[2], full)
    for change in action.changes:
        say((f"    {change.status:<9}{change.path}", "yellow"))
    for line in action.patch.splitlines():
        say("    ", (line, _DIFF.get(line[:1], "dim")))


def _show_text(mark: str, text: str, full: bool) -> None:
    for line in (text if full else one_line(text, _WIDTH)).splitlines():
        say("  ", (mark, "dim"), line)
