"""Taking a save point from the command line."""

from gitsentry.cli.output import covering, print_json, say
from gitsentry.project import current_session
from gitsentry.savepoints.checkpoint import checkpoint


def save(message: str, as_json: bool) -> int:
    with covering(lenient=True) as project:
        named, session = bool(message.strip()), current_session()
        saved = checkpoint(project, reason="manual", message=message, named=named, session=session)
    if as_json:
        print_json(saved)
        return 0
    lead = "Saved " if saved.created else "Nothing has changed since save point "
    say(lead, (saved.point.id, "cyan"), f" ({saved.point.message})." if message else ".")
    if saved.point.skipped:
        from gitsentry.savepoints.health import not_covered, why_skipped

        say((f"{not_covered(saved.point)} {why_skipped(saved.coverage)}", "yellow"))
    return 0
