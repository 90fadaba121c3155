"""Finding a telling name and its value, in any assignment syntax."""

import re
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitsentry.detect import names, values
from gitsentry.detect.pairs import classify
from gitsentry.detect.rules import syntax
from gitsentry.detect.source import Hit, Source, regex

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_KEYWORD = rf"(?:{syntax.PASSWORD_WORDS}|{syntax.KEY_WORDS})[\w.-]{{0,60}}+"
_IN_QUOTES = r"""(?P<q>["'`])(?P<value>(?:(?!(?P=q))[^\0-\x1f\\]|\\.){4,4000}+)(?P=q)"""
_UNQUOTED = r"""(?P<value>(?:[^\0- "'`\\]|\\(?![nrt"'])){4,4000}+)"""
_EITHER = r"""(?P<q>["'])?(?P<value>(?(q)[^"'\n]{5,4000}+|(?:(?!\]\]>)[^\0- "'<]){5,4000}+))"""
_LINE_ENDS = r"[;,.)\]}]?[ \t\r]*(?:\n|#|\Z)"
_REACH = 140  # from a name's telling word to the first characters of its value
_LONGEST = 4400
# Where a space alone gives a name its value: options, directives, and lines of two words.
_DIRECTIVE = (
    r"(?i)(?:\s--?|^\s*(?:ENV|ARG|setx?(?: -\w+)?|setenv|\w*header(?: set)?) +"
    r"|\b(?:config|configure) (?:set )?(?:\S+ )?|^[\s\d]*(?P<alone>))$"
)
# Calls in which a string names the string after it.
_SETTER = (
    r"(?i)(?:(?:define|set|put|get|env|add|append|header|property|fetch|config|with|param|option"
    r"""|value|insert|default|string|var|flag|pair|entry|of|arg)\w*!?[( ]\s*["']|["']--)$"""
)
# The string is part of a longer one. A + that begins the next line is a diff's.
_GOES_ON = r"\s*(?:(?<!\n)\+|\.\s*\$|%\s|\.format|\.join|\.\.)"
_READERS = ("get", "find", "read", "fetch", "load", "has", "is", "delete", "ask", "prompt")
_NEXT_FIELD = r"[;,&](?:[A-Za-z][\w.]*=|(?:User|Initial|Data|Persist|Trust|Integrated)$)|</|<br"
_EXPRESSION = (
    r"[$@&*!]{0,2}[A-Za-z_][\w.$]*(?=[(\[<{]|->|::|\?\.)|[\[{(<|/^]"
    r"|!*[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+!?$|[*&!][a-z]+[_-][\w-]*$"
)


class _Pair(NamedTuple):
    name: str
    before: str  # the line up to the name
    link: str  # from the name to the value, without the value's quote
    quote: str
    value: str
    start: int  # of the value
    end: int  # after the value and its quote


def quoted(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    for pair in _pairs(source, ends, syntax.TO_QUOTED + _IN_QUOTES):
        if _is_whole_string(source, pair) and _gives_value(source, pair):
            spoken = pair.link.isspace() and not pair.name.isupper()
            wordy = not spoken and pair.quote != "`" and not regex(r"==|!=|\[$").search(pair.link)
            yield from _judge(source, pair, wordy=wordy)


def _is_whole_string(source: Source, pair: _Pair) -> bool:
    goes_on = regex(_GOES_ON).match(source.text, pair.end)
    # A quote may also close a string, so that the value is the code between two.
    between = regex(r"[ +.,)].*[ +.,(]$|[,;:)\]}]\s").match(pair.value)
    return not between and not (goes_on and len(pair.value) < 16)


def _gives_value(source: Source, pair: _Pair) -> bool:
    """Strings also follow a name in lists, in prose, and in calls that do not concern it."""
    if pair.link[:2] in ('",', "',"):
        return bool(regex(_SETTER).search(pair.before[-60:]))
    if regex(r"\b(?:get|read|fetch|find|load)(?!_?(?i:byte))\w*\($").search(pair.link):
        return False  # the string says what to look up
    if regex(r"""["'`] +or """).match(pair.link):
        return False  # a sentence that lists two words
    if pair.link.startswith("("):
        method = names.split(pair.name.rpartition(".")[2]) or [""]
        closed = regex(r"\s*[).]").match(source.text, pair.end)
        return bool(closed and names.role(method[-1]) and method[0] not in _READERS)
    if regex(r"[{\[]\s*$").search(pair.link):  # its only content, not a field's name
        return bool(regex(r"\s*(?:[}\]]|,)").match(source.text, pair.end))
    if pair.link.isspace():
        return pair.name.lower() not in ("pass", "key", "token", "auth") or pair.before.strip() in (
            "",
            "#define",
        )
    is_type = pair.before.endswith("::") and pair.link[0] in "\"'"
    is_branch = (
        regex(r"\? *[\w.\"']*$").search(pair.before[-40:]) and pair.link.strip("\"' ") == ":"
    )
    return not is_type and not is_branch


def bare(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    if source.kind == "code":
        ends = (end for end in ends if _may_be_text(source, end))
    for pair in map(_trimmed, _pairs(source, ends, syntax.TO_BARE + _UNQUOTED)):
        if pair.link == ":" and (pair.value[:1] == ":" or regex(r"\S:$").search(pair.before[-2:])):
            continue  # a path of types, or a field of a fingerprint
        if pair.link == " - " and not values.is_memorable(pair.value):
            continue
        if pair.link[0] in "\r\n" and not pair.before.endswith("- --"):
            continue  # in a list, only an option takes the next item as its value
        if regex(r"\.svg\?|zoom\.us/").search(pair.before):
            continue  # the address of a badge or a meeting is meant to be shared
        if _is_expression(pair.value) and not _is_variable_line(source, pair):
            continue
        in_connection = pair.link == "=" and pair.before.endswith(";")
        if source.kind == "code":
            if _is_text_in_code(pair):
                yield from _judge(source, pair, wordy=in_connection)
            continue
        alone = regex(r"[\s\d-]*(?:(?:export|ENV|set) )?").fullmatch(pair.before) and regex(
            r"[ \t\r]*(?:\n|#|\Z)"
        ).match(source.text, pair.end)
        variable = pair.name.isupper() and pair.link == "="
        wordy = variable or in_connection or bool(alone and source.kind == "config")
        identifier = regex(r"\w+(?:[._]\w+)+|.*[a-z][A-Z].*").fullmatch(pair.value[:100])
        yield from _judge(source, pair, wordy=wordy and not (identifier and not variable))


def paired(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    for pair in _pairs(source, ends, syntax.TO_PAIRED + _EITHER, 3 * _REACH):
        if ">" in pair.link:
            closed = regex(r"\s*(?:</|\]\]>)").match(source.text, pair.end)
            if not closed or source.path.endswith((".html", ".htm", ".vue", ".jsx", ".tsx")):
                continue
        elif source.kind == "code" and not pair.quote:
            continue
        yield from _judge(source, pair, wordy=not source.path.endswith("strings.xml"))


def spaced(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    for pair in map(_trimmed, _pairs(source, ends, r"[ \t]+(?![=:-])" + _UNQUOTED)):
        where = regex(_DIRECTIVE).search(pair.before[-80:])
        if not where or _is_expression(pair.value):
            continue
        if where["alone"] is not None:
            alone = regex(r";?[ \t\r]*(?:\n|#|\Z)").match(source.text, pair.end)
            if source.kind == "code" or not alone:
                continue
        yield from _judge(source, pair, wordy=source.kind == "config" and "#" not in pair.before)


def _pairs(source: Source, ends: Iterable[int], rest: str, reach: int = _REACH) -> Iterator[_Pair]:
    """Each telling name shortly before one of `ends` that `rest` follows. None is tried twice."""
    text, done = source.text, 0
    keyword = regex(_KEYWORD)
    for end in ends:
        low = max(done, end - reach)
        for word in keyword.finditer(text[low:end].lower()):
            if low + word.end() == end:
                break  # cut short, so it belongs to a later place
            start, done = low + word.start(), low + word.end()
            head = text[max(0, start - 80) : start]
            start -= len(head) - len(head.rstrip(_NAME_CHARACTERS))
            start += text[start - 1 : start + 1] in ("\\n", "\\t")
            name = text[start:done].lstrip("-.")
            if names.role(name) and (found := regex(rest, re.I).match(text, done, end + _LONGEST)):
                quote, at = found.groupdict().get("q") or "", found.start("value")
                link, before = text[done : at - len(quote)], source.before(done - len(name))
                yield _Pair(name, before, link, quote, found["value"], at, found.end())
                if len(found["value"]) > _REACH:
                    done = found.end()
                    break


def _trimmed(pair: _Pair) -> _Pair:
    """Cut off what belongs to the connection string, URL, template or sentence around it."""
    value, opener = pair.value, pair.before[-1:]
    if opener in ("?", "&"):
        value = regex(r"[&#<>)]").split(value, 1)[0]
    elif opener == "{":
        value = value.partition("}")[0]
    value = regex(_NEXT_FIELD).split(value, 1)[0].rstrip(";,.")
    braced = opener == ";" and value.startswith("{") and value.endswith("}")  # ODBC's quotes
    if braced and values.is_elaborate(value[1:-1]):
        return pair._replace(value=value[1:-1], start=pair.start + 1)
    for opening, closing in ("()", "[]", "{}"):
        if opening not in value:
            value = value.rstrip(closing + ";,")
    return pair._replace(value=value, end=pair.start + len(value))


def _is_expression(value: str) -> bool:
    found = regex(_EXPRESSION).match(value)
    if not found or (len(found[0]) == 1 and values.is_generated(value, 24)):
        return False
    return values.naturalness(found[0]) > 0.5 or not regex(r"\d").search(value)


def _is_variable_line(source: Source, pair: _Pair) -> bool:
    """In NAME=value, brackets are characters like any other."""
    if source.kind != "code" and values.is_scrambled(pair.value):
        return bool(regex(_LINE_ENDS).match(source.text, pair.end))
    plain = source.kind == "config" and not pair.before and pair.link == "="
    return plain and pair.name.isupper() and values.is_elaborate(pair.value)


def _may_be_text(source: Source, end: int) -> bool:
    """A quick look that spares most of a program's assignments a closer one."""
    marked = regex(r"""["'`#*%!]|//|--""").search(source.text, source.line_start(end), end)
    return bool(marked or regex(r"[\w+/=-]{0,60}?\d").match(source.text, end - 4))


def _is_text_in_code(pair: _Pair) -> bool:
    """In a program, a value without quotes is a variable, unless it is in a string or comment."""
    if regex(r"^\s*(?:#|//|--|/?\*|%env|!)|\s(?:#|//) ").search(pair.before):
        return True
    if any(pair.before.count(quote) % 2 for quote in "\"'`"):
        return pair.link[0] not in "\"'" and (pair.link == "=" or len(pair.before) < 200)
    literal = regex(r"(?!0x)(?=.*\d.*\d)[\w+/=-]+").fullmatch(pair.value[:200])
    return bool(literal) and values.is_generated(pair.value, 20)


def _judge(source: Source, pair: _Pair, *, wordy: bool) -> Iterator[Hit]:
    value = pair.value.removeprefix("{noop}")  # Spring's mark of a password in the clear
    end = pair.start + len(pair.value)
    if rule := classify(source, pair.name, value, pair.start, wordy=wordy):
        yield Hit(end - len(value), end, rule, value)
