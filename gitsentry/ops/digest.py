"""A summary of what was decided, what went wrong and where, over a period."""

from collections import Counter
from typing import NamedTuple

from gitsentry.base import clock
from gitsentry.base.dates import boundary
from gitsentry.base.text import one_line, plural
from gitsentry.base.units import duration
from gitsentry.brain.kinds import TROUBLE_KINDS, kinds_with
from gitsentry.brain.record import Record
from gitsentry.continuity.proposals import proposals
from gitsentry.memory.facts import current, gravest_first
from gitsentry.memory.terms import listed
from gitsentry.project import Project

SHOWN = 8
_SECTIONS = {"Went wrong": TROUBLE_KINDS} | {
    title: kinds_with(digest=title) for title in ("Decided", "Learned")
}


class Section(NamedTuple):
    title: str
    total: int
    records: list[Record]  # the gravest and newest


class Digest(NamedTuple):
    since: str
    until: str
    counts: dict[str, int]
    sections: list[Section]
    trouble_spots: dict[str, int]
    causes: dict[str, int]
    topics: dict[str, int]
    proposals: int


def digest(project: Project, since: str = "", until: str = "", period: str = "") -> Digest:
    """Without `since`, of the `period` before `until`: by default a week."""
    until = boundary(until, end=True)
    since = boundary(since) or clock.iso(
        clock.epoch(until or clock.iso()) - duration(period or "7d")
    )
    counts, sections, everything = Counter[str](), [], []
    for title, kinds in _SECTIONS.items():
        found = project.catalog.find(kinds=kinds, since=since, until=until)
        if records := gravest_first(current(project, found, until)):
            sections.append(Section(title, len(records), records[:SHOWN]))
            everything += records
    counts.update(record.kind for record in everything)
    for kind in kinds_with(digest="counted"):
        found = project.catalog.find(kinds=[kind], since=since, until=until)
        counts[kind] = len({r.session for r in found}) if kind == "session" else len(found)
    trouble = [record for record in everything if record.kind in TROUBLE_KINDS]
    return Digest(
        since,
        until or clock.iso(),
        dict(+counts),
        sections,
        _commonest([path for record in trouble for path in record.files]),
        _commonest([str(record.data["cause"]) for record in trouble if "cause" in record.data]),
        _commonest([tag for record in everything for tag in record.tags]),
        len(proposals(project)),
    )


def as_markdown(summary: Digest) -> str:
    lines = [f"# {summary.since[:10]} to {summary.until[:10]}", ""]
    lines.append(", ".join(plural(n, kind) for kind, n in summary.counts.items()) or "No records.")
    for section in summary.sections:
        lines += ["", f"## {section.title}", "", *map(_item, section.records)]
        if rest := section.total - len(section.records):
            lines.append(f"- and {rest:,} more")
    tallies = {
        "Trouble spots": summary.trouble_spots,
        "Likely causes": summary.causes,
        "Topics": summary.topics,
    }
    for label, tally in tallies.items():
        if tally:
            lines += ["", f"{label}: {', '.join(f'{name} ({n})' for name, n in tally.items())}"]
    if summary.proposals:
        lines += ["", f"{plural(summary.proposals, 'proposal')} in `git sentry promote list`."]
    return "\n".join(lines)


def _item(record: Record) -> str:
    replaced = [f"replaces {id}" for id in listed(record.data, "supersedes")[:3]]
    notes = ", ".join(filter(None, (record.id, record.severity, *replaced)))
    return f"- {record.time[:10]} {one_line(record.signed_text, 160)} ({notes})"


def _commonest(names: list[str]) -> dict[str, int]:
    return dict(Counter(names).most_common(5))
