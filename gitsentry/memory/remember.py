"""Storing one piece of knowledge."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from typing import Any

from gitsentry.base.dates import boundary
from gitsentry.base.errors import SentryError
from gitsentry.brain.kinds import KNOWLEDGE_KINDS
from gitsentry.brain.record import SEVERITIES, Record
from gitsentry.memory.classify import classified
from gitsentry.memory.facts import current
from gitsentry.memory.related import related_to
from gitsentry.memory.sketch import sketch
from gitsentry.memory.staleness import MAX_FILES
from gitsentry.memory.team.maintenance import publish_soon
from gitsentry.project import Project, current_session

Names = Iterable[str]
Path = str | os.PathLike[str]


def remember(
    project: Project,
    text: str,
    *,
    kind: str = "",
    files: Path | Iterable[Path] = (),
    tags: Names = (),
    severity: str = "",
    session: str = "",
    author: str = "",
    key: str = "",
    supersedes: Names = (),
    confidence: float | None = None,
    valid_from: str = "",
    valid_until: str = "",
    must_apply: bool = False,
    negative: bool = False,
    when_paths: Names = (),
    when_tags: Names = (),
    when_phases: Names = (),
    data: Mapping[str, Any] = {},
) -> Record:
    """`files` are absolute or relative to the repository's root. A must-apply record is a fact,
    and any other a note, unless `kind` says otherwise.

    The record supersedes those named, and those in force that have the same kind and `key`.
    """
    if not text.strip():
        raise SentryError("there is nothing to remember", "Give some text.")
    kind = kind or ("fact" if must_apply else "note")
    kind, key = _one_of("kind", kind, KNOWLEDGE_KINDS), key.strip()
    severity = severity and _one_of("severity", severity, SEVERITIES)
    paths = tuple(dict.fromkeys(inside(project, path) for path in _names(files)))
    replaced = [_replaceable(project, id) for id in _names(supersedes)]
    if key:
        replaced += current(project, project.catalog.find(kinds=[kind], key=key, limit=50))
    when = {"paths": _names(when_paths), "tags": _names(when_tags), "phases": _names(when_phases)}
    terms = {
        "supersedes": sorted({record.id for record in replaced}),
        "must_apply": bool(must_apply),
        "negative": bool(negative),
        "when": {name: values for name, values in when.items() if values},
        "sketches": _sketches(project, paths),
        **_window(valid_from, valid_until),
    }
    fields = {**data, **{name: value for name, value in terms.items() if value}}
    if confidence is not None:
        if not 0 <= confidence <= 1:
            raise SentryError(f"confidence is {confidence}", "Give a number from 0 to 1.")
        fields["confidence"] = confidence
    record = Record(
        kind,
        text.strip(),
        session=session or current_session(),
        author=author,
        severity=severity,
        files=paths,
        tags=tuple(_names(tag for listed in _names(tags) for tag in listed.split(","))),
        commit="" if project.is_global else project.repo.resolve("HEAD") or "",
        key=key,
    )
    if related := [other.id for other in related_to(project, record) if other not in replaced]:
        fields.setdefault("related", related)
    stored = project.ledger.append(classified(record._replace(data=fields)))
    publish_soon(project)
    return stored


def inside(project: Project, path: str) -> str:
    """The form in which records hold a path."""
    if project.is_global:
        return posixpath.normpath(path.replace(os.sep, "/"))
    relative = project.repo.relative(os.path.join(project.repo.root, path))
    if not relative:
        raise SentryError(f"{path} is not a file or folder inside this repository")
    return relative


def _names(given: Path | Iterable[Path]) -> list[str]:
    listed = [given] if isinstance(given, str | os.PathLike) else given
    names = [os.fspath(name) if isinstance(name, os.PathLike) else str(name) for name in listed]
    return list(dict.fromkeys(name.strip() for name in names if name.strip()))


def _one_of(what: str, value: str, options: tuple[str, ...]) -> str:
    if (word := value.strip().lower()) not in options:
        raise SentryError(f"{value!r} is not a {what}", f"Use one of {', '.join(options)}.")
    return word


def _replaceable(project: Project, id: str) -> Record:
    record = project.catalog.resolve(id)
    if record.kind not in KNOWLEDGE_KINDS:
        raise SentryError(f"{record.id} is of kind {record.kind}, which cannot be superseded")
    return record


def _window(start: str, end: str) -> dict[str, str]:
    start, end = boundary(start, ahead=True), boundary(end, end=True, ahead=True)
    if start and end and end <= start:
        raise SentryError(f"the fact would end ({end}) before it starts ({start})")
    return {"valid_from": start, "valid_until": end}


def _sketches(project: Project, paths: tuple[str, ...]) -> dict[str, list[int]]:
    if project.is_global:
        return {}
    found = {path: sketch(os.path.join(project.repo.root, path)) for path in paths[:MAX_FILES]}
    return {path: marks for path, marks in found.items() if marks}
