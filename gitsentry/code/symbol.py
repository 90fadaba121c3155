"""Where a name is defined, who uses it, and what it calls."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.code.bags import MAX_WANTED, Wanted
from gitsentry.code.files import contents
from gitsentry.code.index import Index
from gitsentry.code.languages import family_of
from gitsentry.code.layout import IMPORT_FOLDERS, folder_of, module_of, stands_for_folder
from gitsentry.code.names import BOM, name_hash
from gitsentry.code.parse import SCOPES, Definition
from gitsentry.code.skipping import role

MAX_NAME = 300
WITH_CALLEES = 20  # definitions
_LINE_BYTES = 400
_EVERYDAY = 10  # files that use a name
_NAME = re.compile(r"(?:(.*)(?:\.|::|->|(?<=\w)#))?([#~$]?[\w$]+[?!=]?)(?:\(\))?")
_RECEIVER = re.compile(rb"(\w*)\??(?:(?<!\.)\.|::|->)$")
_IMPORT = re.compile(r"(import|from|(pub )?use|using|export .* from)\b|.*\brequire\(")
_SELF = ("self", "this", "cls", "Self")
_IMPLY_SELF = ("java", "csharp", "c", "ruby")
_ROLES = ("source", "other", "test")


class Callee(NamedTuple):
    name: str
    path: str
    line: int
    by_name: bool


class Defined(NamedTuple):
    path: str
    line: int
    end: int
    name: str
    kind: str
    text: str
    callees: list[Callee]


class Reference(NamedTuple):
    path: str
    line: int
    kind: str  # call, import or use
    within: str  # the definition around it
    by_name: bool  # nothing but the name ties it to one of the definitions
    text: str


class Symbol(NamedTuple):
    definitions: list[Defined]
    references: list[Reference]


class _Use(NamedTuple):
    line: int
    receiver: str | None  # what stands before the dot; empty if that is no plain name
    text: str


def symbol(index: Index, written: str) -> Symbol:
    """`written` may name a class or module too, as in `Cart.total`.

    Lines are quoted without their strings and comments, where a secret could stand.
    """
    parsed = _NAME.fullmatch(written.strip()) if len(written) <= MAX_NAME else None
    if not parsed:
        raise SentryError(
            "that is not the name of a symbol",
            "Give one such as `charge` or `Cart.total`; `git sentry locate` takes any text.",
        )
    qualifier, name = re.split(r"\.|::", parsed[1] or "")[-1], parsed[2]
    files = {*index.used.holding(name_hash(name)), *index.defined.holding(name_hash(name))}
    paths = index.layout.paths
    order = sorted(files, key=lambda file: (_ROLES.index(role(paths[file])), paths[file]))
    outlines = index.lists("definitions", order)
    namesakes = [(file, d) for file in order for d in _named(outlines[file], name)]
    chosen = [
        (file, found)
        for file, found in namesakes
        if qualifier in ("", found.owner) or qualifier in module_of(paths[file])
    ]
    if qualifier and namesakes and not chosen:
        return Symbol([], [])
    uses = {file: list[_Use]() for file in order} | dict(_uses(index, order, name))
    definitions = []
    for number, (file, found) in enumerate(chosen):
        text = next((use.text for use in uses.get(file, ()) if use.line == found.line), "")
        kind = "method" if found.kind == "function" and _is_member(found) else found.kind
        callees = _callees(index, file, found) if number < WITH_CALLEES else []
        place = paths[file], found.line, found.end
        definitions.append(Defined(*place, found.full_name, kind, text, callees))
    references = _references(index, name, chosen, outlines, uses)
    return Symbol(definitions, sorted(references, key=lambda reference: reference.by_name))


def _named(definitions: list[Definition], name: str) -> list[Definition]:
    return [found for found in definitions if found.name == name and found.kind not in SCOPES]


def _is_member(found: Definition) -> bool:
    return found.owner not in ("", found.name)


def _uses(index: Index, files: list[int], name: str) -> Iterator[tuple[int, list[_Use]]]:
    whole = re.escape(name.encode()) + rb"(?![\w$\x80-\xff])"
    prose = index.lists("prose", files)
    for listed, content in contents(index.repo, [index.files[file] for file in files]):
        file = index.layout.places[listed.path]
        code = _without(content.removeprefix(BOM), prose[file])
        found, line, counted = [], 1, 0
        pattern = whole + rb"(?![?!](?!=))" if listed.language == "ruby" else whole
        for match in re.finditer(pattern, code):
            at = match.start()
            before = code[max(0, at - _LINE_BYTES) : at].rpartition(b"\n")[2]
            if before[-1:].isalnum() or before[-1:] == b"_" or before[-1:] > b"\x7f":
                continue
            line, counted = line + code.count(b"\n", counted, at), at
            text = before + code[at : at + _LINE_BYTES].partition(b"\n")[0]
            receiver = _RECEIVER.search(before[-80:])
            shown = text.strip(b"\0 \t\r").decode(errors="replace").replace("\0", "…")
            found.append(_Use(line, receiver[1].decode() if receiver else None, shown))
        yield file, found


def _without(source: bytes, prose: list[tuple[int, int]]) -> bytes:
    """Each range becomes a NUL, and the lines keep their numbers."""
    parts, at = list[bytes](), 0
    for start, end in prose:
        if start >= at:
            parts += source[at:start], b"\0", b"\n" * source.count(b"\n", start, end)
            at = end
    return b"".join([*parts, source[at:]])


def _references(
    index: Index,
    name: str,
    chosen: list[tuple[int, Definition]],
    outlines: dict[int, list[Definition]],
    uses: dict[int, list[_Use]],
) -> Iterator[Reference]:
    paths, calls, imports = index.layout.paths, index.lists("calls", uses), index.imports(uses)
    homes: dict[int, list[Definition]] = {}
    for file, found in chosen:
        homes.setdefault(file, []).append(found)
    by_folder: dict[str, set[int]] = {}
    for home in homes:
        by_folder.setdefault(folder_of(paths[home]), set()).add(home)
    for file, own in uses.items():
        path = paths[file]
        seen = _through_folders(index, imports[file]) | {file}
        if family_of(path) in IMPORT_FOLDERS:
            seen |= by_folder.get(folder_of(path), set())
        visible = [(home, found) for home in homes.keys() & seen for found in homes[home]]
        called = {line for callee, line in calls[file] if callee == name}
        defining = {found.line for found in _named(outlines[file], name)}
        by_line = {}
        for use in own:
            if use.line in defining:
                defining.remove(use.line)
            else:
                by_line[use.line] = use
        for use in by_line.values():
            within = _around(outlines[file], use.line)
            kind = "call" if use.line in called else "import" if _IMPORT.match(use.text) else "use"
            tied = any(_is_tied(paths[h], d, use, within, h == file) for h, d in visible)
            caller = within.full_name if within else ""
            yield Reference(path, use.line, kind, caller, not tied, " ".join(use.text.split()))


def _through_folders(index: Index, imported: set[int]) -> set[int]:
    """With what an `__init__.py` or `index.js` among them passes on."""
    fresh = seen = set(imported)
    for _ in range(2):
        passing = [file for file in fresh if stands_for_folder(index.layout.paths[file])]
        fresh = {file for some in index.imports(passing).values() for file in some} - seen
        seen = seen | fresh
    return seen


def _is_tied(
    path: str, found: Definition, use: _Use, within: Definition | None, same_file: bool
) -> bool:
    """Whether a use in a file that can see `found`, defined in `path`, must mean it."""
    if not _is_member(found):
        return use.receiver is None or use.receiver in module_of(path)
    if use.receiver == found.owner:
        return True
    inside = same_file and within is not None and found.owner in (within.owner, within.name)
    implied = use.receiver is None and family_of(path) in _IMPLY_SELF
    return inside and (use.receiver in _SELF or implied)


def _around(definitions: Sequence[Definition], line: int) -> Definition | None:
    last = bisect_right(definitions, line, key=lambda found: found.line)
    for found in map(definitions.__getitem__, range(last - 1, -1, -1)):
        if found.end >= line and found.kind not in SCOPES:
            return found
        if not found.depth:
            break
    return None


def _callees(index: Index, file: int, caller: Definition) -> list[Callee]:
    """The calls that lead to a definition in this repository."""
    calls = index.lists("calls", [file])[file]
    names = [*dict.fromkeys(name for name, line in calls if caller.line <= line <= caller.end)]
    wanted = Wanted({name_hash(name): 1 for name in names[:MAX_WANTED]})
    found, paths = index.defined.find(wanted), index.layout.paths
    family, folder = family_of(paths[file]), folder_of(paths[file])
    seen = _through_folders(index, index.imports([file])[file])

    def distance(home: int) -> int:
        beside = family in IMPORT_FOLDERS and folder_of(paths[home]) == folder
        return 0 if home == file else 1 if home in seen or beside else 2

    homes: dict[int, list[int]] = {}
    for home, hash in zip(found.bag.tolist(), wanted.hashes[found.which].tolist(), strict=True):
        if family_of(paths[home]) == family and (distance(home) < 2 or role(paths[home]) != "test"):
            homes.setdefault(hash, []).append(home)
    nearest = {hash: min(some, key=distance) for hash, some in homes.items()}
    outlines = index.lists("definitions", nearest.values())
    counts = index.used.find(wanted).holders(wanted)
    users = dict(zip(wanted.hashes.tolist(), counts.tolist(), strict=True))
    callees = []
    for name in names:
        if (home := nearest.get(name_hash(name))) is None:
            continue
        targets = _named(outlines[home], name)
        # Out of the caller's sight, `append` is the language's own, whoever else defines it.
        everyday = name.isalpha() and users[name_hash(name)] > _EVERYDAY
        if targets and (distance(home) < 2 or not (everyday or len(homes[name_hash(name)]) > 1)):
            target = min(targets, key=lambda found: found.owner != caller.owner)
            foreign = _is_member(target) and target.owner != caller.owner
            by_name = distance(home) == 2 or foreign
            callees.append(Callee(target.full_name, paths[home], target.line, by_name))
    return callees
