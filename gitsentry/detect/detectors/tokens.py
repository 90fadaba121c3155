"""Tokens in a known format."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from functools import cache

from gitsentry.detect import public, values
from gitsentry.detect.rules import shape
from gitsentry.detect.rules.checksums import CHECKSUMS, sign
from gitsentry.detect.rules.formats import FORMATS
from gitsentry.detect.source import Hit, Source, regex

# A token may follow an escape, whose last character is a letter or digit: \n, %20, ESC[1m.
_STARTS = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
_BARELY_MARKED = r"(?:[A-Za-z]{2,4}[-_]?)?[0-9a-f-]{32,48}(?:-us\d+)?"  # a short word and an id
_BLOB = 60
_DEMO_CLAIMS = {"role": "anon", "iss": "supabase-demo", "name": "John Doe", "sub": "1234567890"}


@cache
def _compiled(rule: str) -> "tuple[re.Pattern[str], int, int]":
    """The pattern, how far before the trigger it can start, and how long it can be."""
    parts = shape.parts(FORMATS[rule])
    last = parts[-1].characters
    # A token with a long prefix of its own is one even when it is glued to a word.
    starts = "" if parts[0].choices and len(parts[0].choices[0]) > 7 else _STARTS
    ends = "={0,2}" * ("+" in last) + (f"(?![A-Za-z0-9{last}])" if last else "")
    longest = sum(p.most or max(map(len, p.choices)) for p in parts) + 3
    return regex(starts + shape.pattern(FORMATS[rule]) + ends), shape.lead(FORMATS[rule]), longest


def confirm(source: Source, rule: str, starts: Iterable[int]) -> Iterator[Hit]:
    pattern, lead, longest = _compiled(rule)
    done = 0
    for start in starts:
        if start < done:
            continue
        if lead:
            found = pattern.search(source.text, max(done, start - lead), start + longest)
        else:
            found = pattern.match(source.text, start)
        if found and found.start() <= start:
            done = found.end()
            if _is_real(source, rule, found):
                yield Hit(found.start(), found.end(), rule, found[0])


def _is_real(source: Source, rule: str, found: "re.Match[str]") -> bool:
    token = found[0]
    if values.is_published(token):
        return False
    if rule in CHECKSUMS and sign(rule, token) == token:
        return True
    if rule == "jwt":
        return _grants_access(source, found.start(), token) and not values.is_made_up(found[3])
    body = max(found.groups(), key=len)
    if values.is_made_up(body if len(body) > 12 else "".join(found.groups())):
        return False
    if rule == "google-api-key" and public.is_firebase_key(source, found.start()):
        return False
    if regex(_BARELY_MARKED).fullmatch(token) and public.names_a_page(source, *found.span()):
        return False
    # A wrong checksum may be a slip in a real token, so it only raises the bar.
    if rule in CHECKSUMS and source.is_quoted(found.start()):
        return False
    if not values.is_hex(body) and values.naturalness(body) > (0.72 if len(body) > 24 else 0.85):
        return False
    return not _in_blob(source.text, found.start(), found.end())


def _in_blob(text: str, start: int, end: int) -> bool:
    """Any short prefix turns up by chance in an embedded image."""
    around = regex(r"[A-Za-z0-9+/_-]*")
    left = around.match(text[max(0, start - _BLOB) : start][::-1])
    right = around.match(text, end, end + _BLOB)
    glued = (left[0][::-1] if left else "") + (right[0] if right else "")
    return (
        len(glued) >= _BLOB // 2 and values.naturalness(glued) < 0.45 and "." not in text[start:end]
    )


def _grants_access(source: Source, offset: int, jwt: str) -> bool:
    claims = values.from_base64(jwt.split(".")[1].replace("-", "+").replace("_", "/"))
    try:
        fields = dict(json.loads(claims or ""))
    except (ValueError, TypeError, RecursionError):
        return True
    if source.is_readme or source.is_illustration(offset):
        expires = fields.get("exp")
        if (expires < time.time()) if isinstance(expires, int | float) else len(fields) < 2:
            return False
    shown = [name for name, value in _DEMO_CLAIMS.items() if fields.get(name) == value]
    return not shown or shown in (["sub"], ["name"])
