"""What an order asks for, reduced far enough that two orders can be compared."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitsentry.orders.prose import NEGATIVE, Sentence

_FILLER = frozenset(
    """a all always an and any are be code ever every for in is it make must of on only our please
    prefer shall should sure that the this to use using used we with you your important note
    project repo""".split()
)
_LANGUAGES = frozenset(
    """python go golang rust java javascript typescript js ts ruby yaml json makefile markdown sql
    shell css html frontend backend""".split()
)
# Choices that exclude each other, with the words that only name the matter being chosen.
_CHOICES = (
    ("tab space", "indent indentation #"),
    ("npm yarn pnpm bun", "package manager management dependency install"),
    ("pip poetry uv pipenv", "package manager management dependency install"),
    ("single double", "string"),
    ("jest vitest mocha", "test write run framework"),
    ("pytest unittest", "test write run framework"),
    ("camelcase snake_case kebab-case pascalcase", "name"),
    ("absolute relative", ""),
)
_TURN = re.compile(r";|,? (?:but|and) (?=never|do not|don't|not )|, (?=not |never )| - |\u2014")
_INSTEAD = re.compile(r" (?:instead of|rather than) |(?<=`) over ")


class Claim(NamedTuple):
    wanted: bool
    words: tuple[str, ...]
    setting: frozenset[str]  # languages that its heading names


def claims(sentence: Sentence) -> Iterator[Claim]:
    setting = frozenset(re.findall(r"\w+", sentence.heading.lower())) & _LANGUAGES
    for clause in _TURN.split(sentence.text.lower()):
        clause = re.sub(r"(\bprefer .*?) over ", r"\1 instead of ", clause)
        for position, part in enumerate(_INSTEAD.split(clause)):
            plain, denials = re.subn(rf"(?<![\w`-])(?:{NEGATIVE}|not)(?![\w`-])", " ", part)
            tokens = re.findall(r"[\w@/+-]+(?:\.\w+)*", plain)
            if words := tuple(_stem(token) for token in tokens if token not in _FILLER):
                yield Claim(not denials and position == 0, words, setting)


def choices(claim: Claim) -> Iterator[tuple[object, object]]:
    """(matter, choice) pairs. Two orders that choose differently in one matter contradict."""
    numbers = tuple(word for word in claim.words if word.isdigit())
    words = frozenset("#" if word.isdigit() else word for word in claim.words)
    if numbers and len(words) > 1:
        yield (claim.wanted, words, claim.setting), numbers
    for options, matter in _STEMMED if claim.wanted else ():
        if len(chosen := words & options) == 1:
            yield (options, words - options - matter, claim.setting), chosen


def _stem(word: str) -> str:
    if not word.isalpha() or len(word) < 4:
        return word
    root = re.sub(r"ies$", "y", word)
    root = re.sub(r"(?<=...)(?:ing|ed|(?<!s)s)$", "", root).removesuffix("e")
    return root[:-1] if root[-1] == root[-2] else root


_STEMMED = [tuple(frozenset(map(_stem, words.split())) for words in pair) for pair in _CHOICES]
