"""Recognising a text inside another, however it was escaped, wrapped or cut short there."""

import re
from collections.abc import Iterable
from typing import Any

_OPENING = 40  # letters and digits; labels and summaries keep only the start of what they quote
_TOO_SHORT = 10  # such a text turns up by chance, except in the command that recorded it
_STUB = 4
_FILLER = re.compile(r"\\[nt]|[\W_]+")


class Quotes:
    def __init__(self, texts: Iterable[str]) -> None:
        openings = {_letters(text)[:_OPENING] for text in texts} - {""}
        self._long = {opening for opening in openings if len(opening) > _TOO_SHORT}
        self._short = openings - self._long

    def __bool__(self) -> bool:
        return bool(self._long or self._short)

    def within(self, value: Any) -> bool:
        """Whether any text in this JSON value quotes one of them."""
        if isinstance(value, dict):
            return any(map(self.within, value.values()))
        if isinstance(value, list | tuple):
            return any(map(self.within, value))
        if not isinstance(value, str):
            return False
        letters = _letters(value)
        if any(opening in letters for opening in self._long):
            return True
        said = letters.partition("remember")[2]
        if any(opening in said for opening in self._short):
            return True
        return value.endswith("…") and any(
            letters.endswith(opening[:size])
            for opening in self._long
            for size in range(_STUB if said else _TOO_SHORT, len(opening))
        )

    def struck(self, value: Any) -> Any:
        """The JSON value, with each text emptied that quotes one of them."""
        if isinstance(value, dict):
            return {name: self.struck(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self.struck, value))
        return "" if self.within(value) else value


def _letters(text: str) -> str:
    return _FILLER.sub("", text).casefold()
