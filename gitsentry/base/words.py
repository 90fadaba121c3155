"""Text as search terms, the same for records and queries and in every index."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

import apsw

from gitsentry.base.english import BASE_FORMS, STOP_WORDS

MAX_TERM = 64
_OPERATOR = r"[-+*/<>=!&|?:%^~]"
_ASCII = re.compile(rf"\w+(?:\+\+|#(?!\w))?|(?<![^\s`]){_OPERATOR}{{2,3}}(?![^\s`])", re.ASCII)
_HUMPS = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|[0-9]+")
# Scripts that are written without spaces, and Hangul, whose words carry their particles.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003134f"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are not letters to `\w`
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_ACCENTS = dict.fromkeys([*range(0x300, 0x370), *range(0x591, 0x5C8), *range(0x64B, 0x653)])


def terms(text: str) -> list[str]:
    """Stems in order, without stop words. An identifier gives its parts and then itself."""
    if text.isascii():
        return [term for word in _ASCII.findall(text) for term in _word(word)]
    bare = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_ACCENTS))
    found: list[str] = []
    for run, word in _any_script().findall(bare):
        found += _word(word) if word else [*run, *map("".join, pairwise(run))]
    return found


@cache
def _any_script() -> re.Pattern[str]:
    word = rf"(?:(?![{_UNSPACED}])[\w{_INDIC}])+(?:\+\+|#(?!\w))?"
    operator = _ASCII.pattern.partition("?|")[2]
    return re.compile(rf"([{_UNSPACED}]+|[{_EMOJI}])|({word}|{operator})")


@lru_cache(maxsize=50_000)
def _word(word: str) -> tuple[str, ...]:
    if not (word[-1].isalnum() or word[-1] == "_") and word.isascii():
        return ("0x" + word[:MAX_TERM].lower().encode().hex(),)  # C++, C#, =>
    parts = _HUMPS.findall(word) if word.isascii() else list(filter(None, word.split("_")))
    whole = _stem(word.replace("_", ""))
    if len(parts) == 1 or sum(map(str.isdigit, parts)) > 2:  # a hash has no parts to speak of
        return () if word.lower() in STOP_WORDS else (whole,)
    kept = [_stem(part) for part in parts if part.lower() not in STOP_WORDS]
    return (*kept, whole) if whole else ()


def _stem(word: str) -> str:
    word = word.casefold()[:MAX_TERM]
    if not (word.isascii() and word.isalpha()):
        return word
    base = BASE_FORMS.get(word, word).encode()
    stems = _porter()(
        base, apsw.FTS5_TOKENIZE_DOCUMENT, None, include_offsets=False, include_colocated=False
    )
    return str(next(iter(stems)))


@cache
def _porter() -> apsw.FTS5Tokenizer:
    return apsw.Connection(":memory:").fts5_tokenizer("porter", ["ascii"])
