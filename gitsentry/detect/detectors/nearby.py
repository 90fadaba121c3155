"""Values that no assignment ties to a name: arguments, wrapped values and members of a list.

The name only stands near, so the value has to look like a credential by itself.
"""

from collections.abc import Iterable, Iterator

from gitsentry.detect import names, values
from gitsentry.detect.pairs import classify
from gitsentry.detect.rules import syntax
from gitsentry.detect.rules import vocabulary as words
from gitsentry.detect.source import Hit, Source, regex

_REACH = 120
_LONGEST_LINE = 300  # on a minified line, everything is near everything
_LITERAL = r"""(?P<q>["'])(?:[\w.@-]{1,40}:)?(?P<value>[^\s"'\\]{8,200})(?:\\[rn]?)?(?P=q)"""
_WORD = r"""(?<=[ \t])(?:[\w.@-]{1,40}[:,%/])?(?P<value>[^\s"'`\\]{8,200})(?!\S)"""
_OWN_NAME = r"""(\w[\w.-]*)["']?\s*(?:=>|[:=])\s*\[?$|\s--([\w-]+) $"""
_MEMBER = r"""[ \t]++(?:- +)?(?:["']?([\w.-]++)["']? ?[:=] *)?["']?([^\s"']{8,200}?)["']?,?\s*$"""
_MOST_MEMBERS = 100
# The string is a subscript, the name of what is fetched, or one in a list of fields.
_LOOKS_UP = (
    r"[\w)\]]\[$|(?:\b|_)(?:[gG]et|[rR]ead|[fF]etch|[fF]ind|[lL]oad|[dD]elete)(?!Bytes)\w*\($"
    r"""|\[(?:["']\w+["'], *)+$"""
)
# A password follows the user's name, in a call or a command.
_AFTER_USER = rf"{syntax.LOGS_IN}.*,\s*$|crypt\.hash\w*\($|\s(?:-u|/f) .*\s[-/]p $"
_NAMED_LATER = (
    r"""(?i)value"?(?:\(|: ?)"(?P<value>[^"\s]{5,200})",\s*"""
    r'''"?(?:name|key|for\w+)"?: ?"(?P<name>[\w.-]{1,60})"'''
)


def arguments(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """Strings after a telling name or in a call that logs in, and the words of a command."""
    if source.illustrative or source.translated:
        return
    done = 0
    for end in ends:
        if end <= done:
            continue
        start, done = source.line_start(end - 1), source.line_end(end - 1)
        if done - start >= _LONGEST_LINE or source.is_binary(start):
            continue
        found = list(regex(_LITERAL).finditer(source.text, start, done))
        if source.kind == "config":
            found += regex(_WORD).finditer(source.text, start, done)
        for literal in found:
            before = source.text[max(start, literal.start() - _REACH) : literal.start()]
            if rule := _rule(literal["value"], before.rpartition(";")[2]):
                yield from _hit(source, rule, *literal.span("value"))


def _rule(value: str, before: str) -> str | None:
    chosen = values.is_memorable(value)
    if (not chosen and not _is_key(value)) or regex(_LOOKS_UP).search(before):
        return None
    if values.is_hex(value) and regex(r"(?i)sha|md5|hash|digest|verify|commit").search(before):
        return None
    # A sentence in another string says nothing of this one.
    before = regex(r"""(?<![\w"'])(["'])[^"']* [^"']*\1""").sub("", before)
    telling = [name for name in regex(r"[A-Za-z_][\w-]*").findall(before) if _tells(name, value)]
    acts = regex(_AFTER_USER if chosen else syntax.USES_KEY).search(before.lower())
    if own := regex(_OWN_NAME).search(before):
        name = own[1] or own[2]
        in_list = any(map(_is_list, telling)) and not names.describes(name)
        if not (in_list or name in ("value", "default", "body") or (acts and name == "key")):
            return None
    if telling or acts:
        return "generic-password" if chosen else "generic-secret"
    return None


def _tells(name: str, value: str) -> bool:
    if (role := names.role(name)) != "loose":
        return role is not None
    last = names.split(name)[-1]
    if last in ("cred", "secrets", "auth", "authorization"):
        return not values.is_hex(value)
    return _is_list(name) and not values.is_hex(value) and not values.is_memorable(value)


def named_later(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """`{"value": "…", "name": "API_KEY"}`."""
    for end in ends:
        found = regex(_NAMED_LATER).search(source.text, max(0, end - 260), end + 80)
        if found and found.start("name") <= end <= found.end():
            start, value = found.start("value"), found["value"]
            if rule := classify(source, found["name"], value, start, wordy=False):
                yield Hit(start, found.end("value"), rule, value)


def members(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    """The lines under a heading such as `secrets:` or `API_KEYS = [`."""
    text, done = source.text, 0
    for end in ends if not source.translated else ():
        if end <= done:
            continue
        heading = regex(r"""([ \t]*+).*?\b([\w-]++)\W+$""").match(source.before(end - 1))
        if not heading or not _is_list(heading[2]):
            continue
        for _ in range(_MOST_MEMBERS):
            done = source.line_end(end)
            if not text.startswith((heading[1] + " ", heading[1] + "\t"), end):
                break
            member = regex(_MEMBER).match(text, end, done)
            if member and not names.describes(member[1] or ""):
                chosen = not heading[2].lower().endswith("tokens") and not member[2].islower()
                if chosen and values.is_memorable(member[2]):
                    yield from _hit(source, "generic-password", *member.span(2))
                elif _is_key(member[2]):
                    yield from _hit(source, "generic-secret", *member.span(2))
            end = done + 1


def _is_list(name: str) -> bool:
    *before, last = names.split(name) or [""]
    if last == "keys":
        return bool(before) and before[-1] in words.QUALIFIERS and bool(names.role(name))
    return last in ("secrets", "passwords", "tokens", "credentials") and bool(names.role(name))


def _is_key(value: str) -> bool:
    least = 32 if values.is_hex(value) else 20
    whole = regex(r"[\w+/-]+=*").fullmatch(value) and not regex(r"[\W_][0-9a-f]{12}").search(value)
    if not whole or not values.is_generated(value, least):
        return False
    return values.is_hex(value) or values.naturalness(value) < 0.55


def _hit(source: Source, rule: str, start: int, end: int) -> Iterator[Hit]:
    value = source.text[start:end]
    weak = source.shows_weak_passwords and not values.is_strong(value)
    shown = weak or source.is_readme or source.is_illustration(start)
    if not shown and not values.is_stand_in(value):
        yield Hit(start, end, rule, value)
