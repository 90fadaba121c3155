"""One JSON object as a record: gitsentry's own export, AgentSentry's, or anything with `text`."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gitsentry.base.dates import boundary, stored_time
from gitsentry.base.errors import SentryError
from gitsentry.brain.kinds import KNOWLEDGE_KINDS
from gitsentry.brain.record import SEVERITIES, Record
from gitsentry.config.setting import boolean

_TEXT_FIELDS = ("id", "kind", "session", "author", "severity", "commit", "key")
_OWN = {*_TEXT_FIELDS, "text", "time", "files", "tags", "data"}
_AGENTSENTRY = {
    "timestamp": "time",
    "session_id": "session",
    "agent_id": "author",
    "event_type": "kind",
    "affected_files": "files",
}
_TIME_NAMES = ("timestamp", "date", "created_at")


def to_record(value: object) -> Record:
    """Fields that a record has no place for are kept in its `data`."""
    if not isinstance(value, dict):
        raise SentryError("a record must be a JSON object", 'Write it as {"text": "…"}.')
    fields = {_spelled(name): item for name, item in value.items() if item is not None}
    if "text" not in fields and "event_type" in fields and "title" in fields:
        fields = _from_agentsentry(fields)
    if "time" not in fields and (alias := next((n for n in _TIME_NAMES if n in fields), "")):
        fields["time"] = fields.pop(alias)
    plain: dict[str, Any] = {
        name: _text(name, fields[name]) for name in _TEXT_FIELDS if name in fields
    }
    kind = plain.pop("kind", "").strip().lower() or "note"
    text = fields.get("text")
    if not isinstance(text, str) or (kind in KNOWLEDGE_KINDS and not text.strip()):
        raise SentryError('the record has no "text"', "Give it some, as a JSON string.")
    if (severity := plain.get("severity", "").strip().lower()) in SEVERITIES:
        plain["severity"] = severity
    data = fields.get("data", {})
    data = (data if isinstance(data, dict) else {"data": data}) | _terms(fields)
    time = stored_time(fields["time"]) if fields.get("time", "") != "" else ""
    files, tags = _list("files", fields.get("files")), _list("tags", fields.get("tags"))
    return Record(kind, text, time=time, files=files, tags=tags, data=data)._replace(**plain)


def _terms(fields: Mapping[str, Any]) -> dict[str, Any]:
    extra = {name: item for name, item in fields.items() if name not in _OWN}
    for name in ("valid_from", "valid_until"):
        if extra.get(name):
            extra[name] = boundary(str(extra[name]), end=name == "valid_until", ahead=True)
    if "supersedes" in extra:
        extra["supersedes"] = list(_list("supersedes", extra["supersedes"]))
    if isinstance(extra.get("confidence"), str):
        with suppress(ValueError):  # other tools write `high`, which is kept as it is
            extra["confidence"] = float(extra["confidence"])
    for name in extra.keys() & {"must_apply", "negative"}:
        try:
            extra[name] = boolean(extra[name])
        except ValueError as error:
            raise SentryError(f'"{name}" must be {error}') from None
    return extra


def _spelled(name: str) -> str:
    return lowered if (lowered := name.strip().lower()) in _OWN else name


def _text(name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise SentryError(f'"{name}" must be text')
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _list(name: str, value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        return tuple(item.strip() for item in value.split(",") if item.strip())
    if not isinstance(value, list | None):
        raise SentryError(f'"{name}" must be a list of text')
    return tuple(_text(name, item) for item in value or ())


def _from_agentsentry(event: Mapping[str, Any]) -> dict[str, Any]:
    """Its hashes belong to its own chain, and are dropped."""
    dropped = ("title", "detail", "hash", "prev_hash", "schema_version")
    fields = {_AGENTSENTRY.get(n, n): item for n, item in event.items() if n not in dropped}
    title, detail = str(event["title"]).strip(), str(event.get("detail", "")).strip()
    fields["text"] = "\n".join(part for part in dict.fromkeys((title, detail)) if part)
    if not fields.get("metadata"):
        fields.pop("metadata", None)
    if fields["kind"] == "audit_finding":
        fields |= {"kind": "note", "event_type": "audit_finding"}
    return fields
