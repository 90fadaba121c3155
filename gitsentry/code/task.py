"""What a task's text offers to search by: terms, phrases, names, paths and stack frames."""

import re
from collections import Counter
from math import log
from typing import NamedTuple

from gitsentry.code.bags import Hashes
from gitsentry.code.words import hashed

MAX_CHARS = 20_000  # of a longer text, the start and the end are read
_TITLE_CHARS = 200
_TITLE_WEIGHT = 2.0
_MOST = 100  # of paths, of frames, and of dotted names
_COMMENT = re.compile(r"<!--.{0,2000}?-->", re.DOTALL)  # what an issue form leaves behind
_NAME = re.compile(r"(?<!\w)[^\W\d]\w*")
_LOOKS_LIKE_CODE = re.compile(r"_|.[A-Z]|\d")
_QUOTED = re.compile(r"`([^`\n]{1,100})`")
_CALLED = re.compile(
    r"(?<!\w)(\w+)\(|(?<=[\w)])(?:\.|::|->|#)(\w+)|\b[Tt]he (\w+) (?:function|method|class)\b"
)
_DOTTED = re.compile(r"(?<![\w./-])\w+(?:(?:\.|::)\w+)+")
_PATH = re.compile(r"(?<![\w./\\@+-])([\w./\\@+-]+\.[A-Za-z]\w{0,5})\b(?!\.\w)")
# What follows the path in a stack frame or compiler message of Python, .NET, and all others.
_LINE = re.compile(r'(?:", line |:line |:|\(|#L)(\d{1,7})')
_OUTERMOST_FIRST = re.compile(r"most recent call last|^\s*File \"|^E {3}", re.MULTILINE)


class Mention(NamedTuple):
    path: str
    line: int  # 0 where none is given


class Task(NamedTuple):
    terms: dict[int, float]
    title: set[int]
    sequence: Hashes
    names: dict[str, float]  # words that may name a symbol, by how much they look like it
    spellings: dict[int, str]  # for each term, a word of the text that has it
    paths: list[Mention]  # frames first, from the innermost
    dotted: list[list[str]]  # in the title
    headline: str  # the first line; of a bare traceback, the error
    is_trace: bool  # there is little beside the frames


def read_task(text: str) -> Task:
    if len(text) > MAX_CHARS:
        text = f"{text[: MAX_CHARS // 2]}\n{text[-MAX_CHARS // 2 :]}"
    text = _COMMENT.sub(" ", text.replace("\r\n", "\n")).strip("\ufeff \t\n")
    lines = [line for line in text.split("\n") if line.strip("` \t")] or [""]
    headline = lines[-1 if lines[0].startswith("Traceback (") else 0][:_TITLE_CHARS]
    sequence, title = hashed(text), set(hashed(headline).tolist())
    terms = {
        term: 1 + log(count) + _TITLE_WEIGHT * (term in title)
        for term, count in Counter(sequence.tolist()).items()
    }
    dotted = list(dict.fromkeys(_DOTTED.findall(headline)))[:_MOST]
    parts = [re.split(r"\.|::", name) for name in dotted]
    words = {word: hashed(word).tolist() for word in dict.fromkeys(_NAME.findall(text))}
    longest_first = sorted(words, key=len, reverse=True)
    spellings = {term: word for word in longest_first for term in words[word]}
    names = _names(text, headline, [word for word in words if words[word] and len(word) > 1])
    paths = _paths(text)
    is_trace = len(lines) <= 3 * (1 + sum(bool(mention.line) for mention in paths))
    return Task(terms, title, sequence, names, spellings, paths, parts, headline, is_trace)


def written_as_code(text: str) -> list[str]:
    """The words that are quoted, called, or spelled as only a name is."""
    marked = {name for groups in _CALLED.findall(text) for name in groups}
    marked.update(_NAME.findall(" ".join(_QUOTED.findall(text))))
    words = dict.fromkeys(_NAME.findall(text))
    return [word for word in words if word in marked or _LOOKS_LIKE_CODE.search(word)]


def _names(text: str, title: str, words: list[str]) -> dict[str, float]:
    code, in_title = set(written_as_code(text)), set(_NAME.findall(title))
    names = {}
    for name in words:
        weight = 1.0 if name in code else 0.5 if name[0].isupper() else 0.25
        names[name] = weight * (1 + _TITLE_WEIGHT * (name in in_title))
    return names


def _paths(text: str) -> list[Mention]:
    frames, others = [], {}
    for found in _PATH.finditer(text):
        if line := _LINE.match(text, found.end()):
            frames.append(Mention(found[1], int(line[1])))
        else:
            others[found[1]] = Mention(found[1], 0)
    if _OUTERMOST_FIRST.search(text):
        frames.reverse()
    return frames[:_MOST] + list(others.values())[:_MOST]
