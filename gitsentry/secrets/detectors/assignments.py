"""Passwords and keys of no known format, judged by name, value and surroundings."""

import re
import string
from collections.abc import Iterable, Iterator

from gitsentry.secrets import names, values
from gitsentry.secrets.rules import shape, syntax
from gitsentry.secrets.rules.named import NAMED
from gitsentry.secrets.source import Hit, Source, regex

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_KEYWORD = rf"(?:{syntax.PASSWORD_WORDS}|{syntax.KEY_WORDS})[\w.-]{{0,60}}+"
_IN_QUOTES = r"""(?P<q>["'`])(?P<value>(?:(?!(?P=q))[^\n\\]|\\.){4,4000}+)(?P=q)"""
_UNQUOTED = r"""(?P<value>(?:[^\s"'`\\]|\\(?![nrt"'])){4,4000}+)"""
_REACH = 240  # from a name's telling word to the first characters of its value
_LONGEST = 4400
# Where a space alone gives a name its value: options, directives, and lines of two words.
_DIRECTIVE = (
    r"(?i)(?:\s--?|^\s*(?:ENV|ARG|setx?(?: -\w+)?|setenv) +|\b(?:config|configure) (?:set )?(?:\S+ )?"
    r"|^[\s\d]*(?P<alone>))$"
)
_SETTER = (
    r"(?i)(?:define|set|put|get|env|add|append|header|property|fetch|config|with|param|option|value"
    r"|insert|default|string|var|flag|pair|entry|of|arg)\w*[!]?[( ]\s*[\"']$"
)


def quoted(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    for name, found in _named(source, ends, syntax.TO_QUOTED + _IN_QUOTES):
        link = source.text[found.end("name") : found.start("q")]
        value, after = found["value"], source.text[found.end() : found.end() + 12]
        if regex(r"\s*(?:\+|\.\s*\$|%\s|\.format|\.join|\.\.)").match(after) and len(value) < 16:
            continue  # the start of a longer text
        if (value[0] in " +.,)" and value[-1] in " +.,(") or regex(r"^[,;:)\]}]\s").match(value):
            continue  # the quote closes a string, and this is the code between two
        if not _gives_value(source, name, found, link, after):
            continue
        assigned = bool(regex(r"[=:,({|?]|<-| or ").search(link) or name.isupper()) and not regex(
            r"==|!="
        ).search(link)
        if hit := _judge(source, name, found, value, wordy=assigned and found["q"] != "`"):
            yield hit


def _gives_value(source: Source, name: str, found: "re.Match[str]", link: str, after: str) -> bool:
    """Strings also follow a name in lists, and in calls that have nothing to do with it."""
    if link[:2] in ('",', "',"):
        before = source.before(found.start("name")).rstrip(_NAME_CHARACTERS)
        return bool(regex(_SETTER).search(before[-60:]))
    if link.startswith("("):
        method = names.split(name.rpartition(".")[2]) or [""]
        reads = method[0] in ("get", "find", "read", "fetch", "load", "has", "is", "delete", "ask")
        telling = names.role(method[-1]) or method[-1] == "key"
        return bool(telling and not reads and regex(r"\s*[).]").match(after))
    return True


def bare(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    for name, found in _named(source, ends, syntax.TO_BARE + _UNQUOTED):
        before = source.before(found.start())
        link = source.text[found.end("name") : found.start("value")]
        value = _trim(found["value"], before)
        rest = source.text[found.start("value") + len(value) : source.line_end(found.end())]
        if (link == ":" and regex(r"\w:\w*$").search(before[-40:])) or ".svg?" in before:
            continue  # a field of a fingerprint, or the address of a public badge
        if source.kind == "code":
            if not _is_text_in_code(before, link, value):
                continue
            wordy = link == "=" and before[-100:].rstrip(_NAME_CHARACTERS)[-1:] == ";"
        else:
            ends_line = bool(regex(r"\s*(?:$|#)").match(rest))
            starts_line = bool(regex(r"[\s\d-]*(?:(?:export|ENV|set) )?[\w.-]*").fullmatch(before))
            environment = name.isupper() and link == "="
            wordy = (ends_line and starts_line and source.kind == "config") or environment
            wordy = wordy and not regex(r"\w+(?:[._]\w+)+|.*[a-z][A-Z].*").fullmatch(value)
        if not _is_expression(value) and (hit := _judge(source, name, found, value, wordy=wordy)):
            yield hit


def paired(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    value = r"""(?P<q>["'])?(?P<value>(?(q)[^"'\n]{5,4000}+|(?:(?!\]\]>)[^\s"'<]){5,4000}+))"""
    for name, found in _named(source, ends, syntax.TO_PAIRED + value):
        link = source.text[found.end("name") : found.start("value")]
        if ">" in link:
            closed = regex(r"\s*(?:</|\]\]>)").match(source.text, found.end())
            if not closed or source.path.endswith((".html", ".htm", ".vue", ".jsx", ".tsx")):
                continue
        elif source.kind == "code" and not found["q"]:
            continue
        wordy = not source.path.endswith("strings.xml")
        if hit := _judge(source, name, found, found["value"], wordy=wordy):
            yield hit


def spaced(source: Source, ends: Iterable[int]) -> Iterator[Hit]:
    for name, found in _named(source, ends, r"[ \t]+(?![=:-])" + _UNQUOTED):
        before = source.before(found.end("name"))
        where = regex(_DIRECTIVE).search(before.removesuffix(name))
        if not where:
            continue
        if where["alone"] is not None:
            alone = regex(r"[ \t\r]*(?:\n|#|$)").match(source.text, found.end())
            if source.kind == "code" or not alone:
                continue
        value = _trim(found["value"], before)
        wordy = source.kind == "config" and not before.lstrip().startswith("#")
        if not _is_expression(value) and (hit := _judge(source, name, found, value, wordy=wordy)):
            yield hit


def _named(source: Source, ends: Iterable[int], rest: str) -> Iterator[tuple[str, "re.Match[str]"]]:
    """Each telling name shortly before one of `ends` that `rest` follows. None is tried twice."""
    text, done = source.text, 0
    keyword = regex(_KEYWORD, re.I)
    for end in ends:
        if end <= done:
            continue
        for word in keyword.finditer(text, max(done, source.line_start(end, _REACH) - 160), end):
            head = text[max(0, word.start() - 80) : word.start()]
            start = word.start() - len(head) + len(head.rstrip(_NAME_CHARACTERS))
            if word.end() == end:
                break  # cut short, so it belongs to a later place
            done = word.end()
            start += text[start - 1 : start + 1] in ("\\n", "\\t")
            name = text[start : word.end()].lstrip("-.")
            if names.role(name):
                whole = regex(rf"(?P<name>{_KEYWORD}){rest}", re.I)
                if found := whole.match(text, word.start(), end + _LONGEST):
                    yield name, found


def _trim(value: str, before: str) -> str:
    """Cut off what belongs to the connection string, URL, template or sentence around it."""
    opener = before.rstrip(_NAME_CHARACTERS + " ")[-1:]
    if opener and opener in "?&":
        value = regex(r"[&#<>)]").split(value)[0]
    elif opener == "{":
        value = value.partition("}")[0]
    value = regex(r"[;,&](?:[A-Za-z][\w.]*=|(?:User|Initial|Data|Persist|Trust)$)|</|<br").split(
        value
    )[0]
    value = value.rstrip(";,.")
    for opening, closing in ("()", "[]", "{}"):
        if opening not in value:
            value = value.rstrip(closing + ";,")
    return value


def _is_expression(value: str) -> bool:
    code = r"[$@&*!]{0,2}[A-Za-z_][\w.$]*(?:[(\[<]|->|::|\?\.)|[\[{(<|/^]|!*[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+!?$"
    return bool(regex(code).match(value)) and not values.is_generated(value, 24)


def _is_text_in_code(before: str, link: str, value: str) -> bool:
    """In a program, a value without quotes is a variable, unless it is in a string or comment."""
    if regex(r"^\s*(?:#|//|--|/?\*|%env|!)|\s(?:#|//) ").search(before):
        return True
    if before.count('"') % 2 or before.count("'") % 2 or before.count("`") % 2:
        return link[0] not in "\"'" and (link == "=" or len(before) < 200)
    generated = values.is_generated(value, 20) and regex(r"[\w+/=-]+").fullmatch(value)
    return bool(generated and regex(r"\d.*\d").search(value) and not value.startswith("0x"))


def _judge(
    source: Source, name: str, found: "re.Match[str]", value: str, *, wordy: bool
) -> Hit | None:
    start = found.start("value")
    rule = classify(source, name, value, start, wordy=wordy)
    return Hit(start, start + len(value), rule, value) if rule else None


def classify(source: Source, name: str, value: str, offset: int, *, wordy: bool) -> str | None:
    """The rule that `name` = `value` breaks. `wordy` lets plain words count as a password."""
    role = names.role(name)
    if not role or len(value) < {"password": 5, "secret": 8, "loose": 16}[role]:
        return None
    generated = values.is_generated(value, 16 if role == "loose" else 12)
    if role == "loose" and not generated:
        return None
    if not generated and (source.translated or not regex(r"[ -~]{4}").search(value)):
        return None
    chosen = generated or values.is_chosen(value)
    if not chosen and not (wordy and _may_be_words(role, name, value)):
        return None
    if values.is_stand_in(value) or _letters(value) == _letters(name):
        return None
    if len(value) % 4 == 0 and regex(r"[\w+/]+=*").fullmatch(value):
        decoded = (values.from_base64(value) or "").strip()
        if (
            decoded.isascii()
            and decoded
            and (values.is_stand_in(decoded) or regex(r"[a-z]{1,8}").fullmatch(decoded))
        ):
            return None
    if source.is_illustration(offset):
        recorded = role == "loose" or name.lower().endswith(("access_token", "refresh_token"))
        if recorded or not values.is_strong(value):
            return None
    if source.is_readme and not (generated or values.is_elaborate(value)):
        return None
    if vendor := _vendor(name, value):
        return vendor
    if role == "loose" and not _is_key(source, name, value, offset):
        return None
    return "generic-password" if role == "password" else "generic-secret"


def _may_be_words(role: names.Role, name: str, value: str) -> bool:
    parts = names.split(name)
    if role == "secret" and (len(value) < 16 or "secret" not in parts or len(parts) < 2):
        return False
    if parts[-1] == "pass" and len(parts) == 1 and " " in value:
        return False
    return values.is_wordy_password(value)


def _is_key(source: Source, name: str, value: str, offset: int) -> bool:
    """`key` and `token` alone also name digests, ids and public keys."""
    if not regex(r"[\w+/=.:~-]+").fullmatch(value) or len(value) > 300:
        return False
    parts = names.split(name)
    if parts[-1] not in ("key", "keys") or (len(parts) > 1 and name.isupper()):
        return not values.is_uuid(value) or len(parts) > 1
    if values.is_uuid(value) or regex(r"[.:]").search(value):
        return False
    nearby = source.text[max(0, offset - 160) : offset].lower()
    if regex(r"public|pubkey|cache|finger|checksum|digest|gpg|apt_key|keyserver").search(nearby):
        return False
    if len(parts) == 1 and regex(r"(?:^|-)[0-9a-fA-F]{16,}$").search(value):
        return bool(regex(r"api|secret|auth|crypt|aes|sign|cred|cipher|token").search(nearby))
    return len(value) >= 20


def _vendor(name: str, value: str) -> str | None:
    letters = _letters(name)
    for rule, (word, form) in NAMED.items():
        if word in letters and regex(shape.pattern(form)).fullmatch(value):
            return rule
    return None


def _letters(text: str) -> str:
    return regex(r"[^a-z0-9]").sub("", text.lower())
