"""Credentials in URLs, headers, commands, calls and prose."""

import re
from collections.abc import Iterable, Iterator

from gitsentry.detect import values
from gitsentry.detect.rules.phrases import Phrase
from gitsentry.detect.source import Hit, Source, regex

_BACK, _AHEAD, _LONGEST = 600, 8000, 4400
_NOWHERE = r"(?i)(?:^|\.)(?:example\.\w+|example|invalid|test)$|^(?:my|your|some)?host(?:name)?$"
_THIS_MACHINE = r"(?i)localhost|127\.0\.0\.1|0\.0\.0\.0|\["


def confirm(source: Source, phrase: Phrase, ends: Iterable[int]) -> Iterator[Hit]:
    pattern, covered = regex(phrase.pattern, re.I), 0
    for end in ends:
        if end <= covered:
            continue
        low = source.line_start(end - 1, _BACK)
        for _ in range(phrase.above):
            low = source.line_start(max(0, low - 1), _BACK)
        covered = high = source.line_end(end - 1, _AHEAD + _LONGEST)
        covered = min(covered, end + _AHEAD)
        for _ in range(phrase.below):
            high = source.line_end(high + 1)
        for found in pattern.finditer(source.text, low, high + 1):
            if found.start() > covered:
                break
            if _is_real(source, phrase, found):
                yield Hit(found.start("value"), found.end("value"), phrase.rule, found["value"])


def _is_password_with_slash(value: str) -> bool:
    """Rather than a port and a path, as in `host:8080/@scope`."""
    if regex(r"(?:\d*|port|[$%{<:][^/]*)/|.*(?://|[?&]\w+=)", re.I).match(value):
        return False
    return values.is_generated(value, 12) or values.is_elaborate(value)


def _is_real(source: Source, phrase: Phrase, found: "re.Match[str]") -> bool:
    fields = found.groupdict("")
    value, user, host = fields["value"], fields.get("user", ""), fields.get("host", "")
    shown = source.is_illustration(found.start("value"))
    if phrase.expects == "anything":
        return not values.is_made_up(value) and not shown
    if phrase.expects == "grouped":
        letters = value.replace(" ", "")
        return values.is_generated(letters) and not values.is_made_up(letters)
    if phrase.expects == "words":
        drawn = value.split()
        return len(drawn) % 3 == 0 and len(set(drawn)) > len(drawn) - 3 and "the" not in drawn
    if phrase.expects == "key":
        loose = phrase.rule == "key-in-text" and len(value) == 40 and values.is_hex(value)
        named = bool(regex(r"(?i)api|access| is ").search(found[0]))
        return (
            values.is_generated(value)
            and bool(regex(r"[\w%.~+/=|:-]+").fullmatch(value))
            and (named or not (loose or (phrase.rule == "key-in-text" and values.is_uuid(value))))
            and not values.is_stand_in(value)
            and not (shown and (len(value) < 32 or source.is_quoted(found.start())))
        )
    if phrase.expects == "user":
        unlike_a_name = values.is_generated(value, 12) or (
            values.is_elaborate(value) and values.naturalness(value) < 0.6
        )
        plain = "@" not in value and not values.is_stand_in(value)
        return unlike_a_name and plain and (not shown or values.is_strong(value))
    if phrase.expects == "basic":
        if values.is_published(value):
            return False
        user, colon, value = (values.from_base64(value) or "").partition(":")
        if not colon or "\n" in value.strip():
            return False
        if values.is_generated(user, 20) and len(value) < 20:
            value, user = user, ""
    if phrase.expects == "url" and "/" in value and not _is_password_with_slash(value):
        return False
    if value == user or values.is_stand_in(value) or regex(r"^\$\w+$|^[a-z]+\(").match(value):
        return False
    if shown or source.translated:
        return values.is_strong(regex(r"%[0-9A-F]{2}").sub("-", value))
    if source.shows_weak_passwords or regex(_NOWHERE).search(host):
        return values.is_generated(value, 12) or values.is_elaborate(value)
    if values.is_generated(value, 12) or values.is_chosen(value):
        return phrase.expects != "spoken" or not regex(r"^\d+-|^\d+:|^[(\[<]|\w\(|&\w+;").search(
            value
        )
    return (
        (phrase.expects != "spoken" or (bool(fields.get("q")) and len(value) >= 12))
        and not regex(_THIS_MACHINE).match(host)
        and (not value.isdigit() or not host)
        and values.is_wordy_password(value)
    )
