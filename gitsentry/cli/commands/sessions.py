import click

from gitsentry.base import clock
from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line, plural
from gitsentry.cli.erasing import show_remains
from gitsentry.cli.options import global_option, json_option
from gitsentry.cli.output import print_json, say
from gitsentry.cli.recordings import open_recordings, table
from gitsentry.ops.erasure import erase_session
from gitsentry.ops.sessions import send_spans, sessions
from gitsentry.project import Project
from gitsentry.recorder import read
from gitsentry.recorder.breaker.status import tripped
from gitsentry.recorder.filing import cost_text

_SHOWN = 20


@click.command()
@click.option("-n", "limit", type=click.IntRange(0), help="How many: 20, or all as JSON; 0 is all.")
@click.option("--meta", multiple=True, metavar="KEY=VALUE", help="Only those with this metadata.")
@click.option("--agent", default="", metavar="NAME", help="Only this host's or program's.")
@click.option("--since", default="", metavar="WHEN", help="Active since a date, or within 7d.")
@click.option("--erase-text", metavar="ID", help="Erase what a session said and ran, everywhere.")
@click.option("--send-traces", is_flag=True, help="Send unsent spans to recorder.otlp_endpoint.")
@global_option
@json_option
def command(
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
