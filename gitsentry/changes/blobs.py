"""Reading the versions of files, from the store or from the user's repository."""

import os
from collections.abc import Iterable, Sequence

from gitsentry.brain.store import Store
from gitsentry.changes.lines import MAX_BYTES, Text, is_text
from gitsentry.git.loose import write_object
from gitsentry.git.process import Git


class Blobs:
    """Reads many with two runs of git. A name is what `git cat-file` takes, or a `blend`."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._texts: dict[str, Text | None] = {"": Text(b"")}
        self.ids: dict[str, str] = {}  # of the names that were found

    def load(self, names: Iterable[str]) -> None:
        parts = (part for name in names for part in _parts(name)[:2])
        if not (wanted := [name for name in dict.fromkeys(parts) if name not in self._texts]):
            return
        found = describe(self._git, wanted)
        self.ids |= {name: id for name, (id, _) in found.items()}
        small = list({id for id, size in found.values() if size <= MAX_BYTES})
        contents = zip(small, self._git.objects(small) if small else (), strict=True)
        texts = {id: Text(content) for id, content in contents if is_text(content)}
        self._texts |= {name: texts.get(self.ids.get(name, "")) for name in wanted}

    def text(self, name: str) -> Text | None:
        """None for what is binary, too large or gone. The empty name is an empty file."""
        self.load([name])
        if name not in self._texts:
            *sides, recipe = _parts(name)
            old, new = map(self.text, sides)
            self._texts[name] = None if old is None or new is None else _blended(old, new, recipe)
        return self._texts[name]


def describe(git: Git, names: Sequence[str]) -> dict[str, tuple[str, int]]:
    """The id and the size of those of these blobs that exist."""
    if not (asked := [name for name in names if "\n" not in name and not name.endswith("\r")]):
        return {}
    layout = "--batch-check=%(objecttype) %(objectname) %(objectsize)"
    listing = git.text("cat-file", layout, input=os.fsencode("\n".join(asked)))
    rows = zip(asked, (row.split(" ") for row in listing.split("\n")), strict=True)
    return {name: (row[1], int(row[2])) for name, row in rows if row[0] == "blob"}


def blend(old: str, new: str, spans: Iterable[tuple[int, range]]) -> str:
    """A name for a state between two blobs that no save point holds.

    Each span takes lines from `old` (0) or from `new` (1).
    """
    recipe = ",".join(f"{side}.{span.start}.{span.stop}" for side, span in spans if span)
    return f"+{old}+{new}+{recipe}"


def stored(store: Store, entry: str) -> str:
    """A "mode blob" whose blob git can read, even if it was a `blend`. Hold the store's lock."""
    mode, _, name = entry.partition(" ")
    if len(_parts(name)) == 1 or (text := Blobs(store.git).text(name)) is None:
        return entry
    return f"{mode} {write_object(os.path.join(store.path, 'objects'), 'blob', text.content)}"


def _parts(name: str) -> list[str]:
    return name.split("+")[1:] if name.startswith("+") else [name]


def _blended(old: Text, new: Text, recipe: str) -> Text:
    spans = (map(int, span.split(".")) for span in recipe.split(",") if span)
    lines = [line for side, start, stop in spans for line in (old, new)[side].lines[start:stop]]
    ended = (line if line.endswith(b"\n") else line + b"\n" for line in lines[:-1])
    return Text(b"".join([*ended, *lines[-1:]]))
