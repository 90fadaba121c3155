"""Recorded sessions, their cost, and the breaker."""

import click

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line, plural
from gitsentry.cli.erasing import show_remains
from gitsentry.cli.options import global_option, json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.recordings import open_recordings, table
from gitsentry.ops.erasure import erase_session
from gitsentry.ops.sessions import resume, send_spans, sessions, stats
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.breaker.status import tripped
from gitsentry.recorder.filing import cost_text
from gitsentry.recorder.model import dollars

_SHOWN = 20
_GROUPINGS = ("day", "model", "branch", "agent")
_FIGURES = ("turns", "input", "output", "cache read", "cache write", "cost")


@click.command()
@click.option("-n", "limit", type=click.IntRange(0), help="How many: 20, or all as JSON; 0 is all.")
@click.option("--meta", multiple=True, metavar="KEY=VALUE", help="Only those with this metadata.")
@click.option("--agent", default="", metavar="NAME", help="Only this host's or program's.")
@click.option("--since", default="", metavar="WHEN", help="Active since a date, or within 7d.")
@click.option("--erase-text", metavar="ID", help="Erase what a session said and ran, everywhere.")
@click.option("--send-traces", is_flag=True, help="Send unsent spans to recorder.otlp_endpoint.")
@global_option
@json_option
def sessions_command(
    limit: int | None,
    meta: tuple[str, ...],
    agent: str,
    since: str,
    erase_text: str | None,
    send_traces: bool,
    user_wide: bool,
    as_json: bool,
) -> None:
    """List recorded sessions, the most recently active first."""
    if bad := [pair for pair in meta if not pair.partition("=")[0] or "=" not in pair]:
        raise SentryError(f"--meta takes KEY=VALUE, not {bad[0]!r}")
    project = open_recordings(user_wide)
    if erase_text is not None:
        return _erase(project, read.resolve(project, erase_text).id, as_json)
    if send_traces:
        sent = send_spans(project)
        return print_json({"spans": sent}) if as_json else say(f"Sent {plural(sent, 'span')}.")
    count = _SHOWN if limit is None and not as_json else limit or None
    found = sessions(
        project,
        limit=count and count + 1,
        name=agent,
        since=since,
        meta={key.strip(): value.strip() for key, value in (pair.split("=", 1) for pair in meta)},
    )
    if as_json:
        return print_json(found[:count])
    if not found:
        return say("No session matches." if meta or agent or since else "No session is recorded.")
    _show(project, found[:count])
    if count and len(found) > count:
        say(("There are more: -n 0 lists all.", "dim"))
    return None


def _erase(project: Project, session: str, as_json: bool) -> None:
    result = erase_session(project, session)
    if as_json:
        print_json({"id": session, "records": result.ids, "published": result.published})
    else:
        say(f"Erased the text of session {session}.")
        show_remains(result)


def _show(project: Project, found: list[read.Summary]) -> None:
    stopped = {trip.session for trip in tripped(project)}
    rows: list[list[str | int]] = [
        [
            one_line(s.id, 200),
            clock.ago(s.last_activity),
            one_line(s.name, 24),
            s.turns,
            s.calls,
            s.tokens,
            cost_text(s.cost, s.unpriced_turns),
            one_line(s.branch, 30),
            "stopped" if s.id in stopped else "tripped" if s.trips else "",
        ]
        for s in found
    ]
    table(("id", "active", "agent", "turns", "calls", "tokens", "cost", "branch", ""), rows)


@click.command()
@click.option("--by", type=click.Choice(_GROUPINGS, False), help="Only this table.")
@click.option("--since", default="", metavar="WHEN", help="From a day (UTC), or the last 30d.")
@click.option("--until", default="", metavar="WHEN", help="Up to and including this day.")
@global_option
@json_option
def stats_command(by: str | None, since: str, until: str, user_wide: bool, as_json: bool) -> None:
    """Show tokens and cost by day, model and branch."""
    found = stats(open_recordings(user_wide), since=since, until=until)
    if as_json:
        print_json(getattr(found, f"by_{by}") if by else found)
        return
    total, month = found.total, found.month
    for grouping in ([by] if by else _GROUPINGS[:3]) if total.turns else ():
        rows = [
            [one_line(row.key, 50) or "(none)", *row[1:6], cost_text(row.cost, row.unpriced_turns)]
            for row in getattr(found, f"by_{grouping}")
        ]
        table((grouping, *_FIGURES), rows)
        say()
    say(f"In all: {plural(total.turns, 'turn')}, {cost_text(total.cost, total.unpriced_turns)}.")
    limit = f"the limit is {dollars(month.limit)}" if month.limit else "no limit is set"
    say(f"This month: {cost_text(month.cost, month.unpriced_turns)}; {limit}.")
    if total.unpriced_turns:
        say(("Cost limits cannot see unpriced turns. Give a price in recorder.prices.", "yellow"))


@click.command()
@click.argument("id", default="")
@global_option
@json_option
def resume_command(id: str, user_wide: bool, as_json: bool) -> None:
    """Let a session that the circuit breaker stopped go on; with no ID, all of them.

    A budget that was spent starts afresh, unless you have changed its limit.
    """
    lifted = resume(open_recordings(user_wide), id)
    if as_json:
        print_json(lifted)
        return
    for trip in lifted:
        say(f"Resumed {trip.session}, which was stopped because {trip.reason}.")
    if any(trip.spent for trip in lifted):
        say("The same amount may be used once more. A limit that you change counts from the start.")
    elif not lifted:
        say("That session is not stopped." if id else "No session is stopped.")
