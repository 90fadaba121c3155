"""What paths alone tell: each file's role and words, and which files a name or import means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from gitsentry.code.bags import Bags
from gitsentry.code.languages import family_of, language_of
from gitsentry.code.skipping import role
from gitsentry.code.words import hashed

_FOLDER_FILES = ("__init__", "index", "mod", "lib")  # these stand for their folder
_TEST_AFFIX = re.compile(r"^(unit)?test_|[._-](tests?|spec)$|(?<=[a-z])Tests?$")
_RUST_ROOTS = ("crate", "self", "super")
_MAX_NAMESAKES = 200
_MAX_FOLDERS = 3
IMPORT_FOLDERS = ("go", "csharp", "java")  # and within a folder they need no import


def module_of(path: str) -> list[str]:
    """`a/b/c.py` and `a/b/c/__init__.py` are both a, b, c."""
    parts = posixpath.splitext(path)[0].split("/")
    return parts[:-1] if parts[-1] in _FOLDER_FILES and len(parts) > 1 else parts


def stands_for_folder(path: str) -> bool:
    return path.rpartition("/")[2].partition(".")[0] in _FOLDER_FILES


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


class Layout:
    """Files are known by their place in `paths`."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        self.places = {path: place for place, path in enumerate(paths)}
        self._resolved = lru_cache(maxsize=20_000)(self._imported)

    @cached_property
    def _roles(self) -> list[str]:
        return [role(path) for path in self.paths]

    @cached_property
    def is_source(self) -> NDArray[np.bool_]:
        return np.array([name == "source" for name in self._roles], bool)

    @cached_property
    def is_test(self) -> NDArray[np.bool_]:
        return np.array([name == "test" for name in self._roles], bool)

    @cached_property
    def folders(self) -> NDArray[np.intp]:
        return np.unique([folder_of(path) for path in self.paths], return_inverse=True)[1]

    @cached_property
    def name_words(self) -> Bags:
        return Bags([_words(module[-1]) for module in self._modules])

    @cached_property
    def folder_words(self) -> Bags:
        return Bags([_words(" ".join(module[:-1])) for module in self._modules])

    @cached_property
    def _modules(self) -> list[list[str]]:
        return [module_of(path) for path in self.paths]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return _grouped([module[-1] for module in self._modules])

    @cached_property
    def _by_folder_name(self) -> dict[str, list[int]]:
        return _grouped([re.split("[/.]", folder)[-1] for folder, _ in self._folders])

    @cached_property
    def _folders(self) -> list[tuple[str, list[int]]]:
        return list(_grouped([folder_of(path) for path in self.paths]).items())

    @cached_property
    def _tests_by_subject(self) -> dict[str, list[int]]:
        subjects = (_TEST_AFFIX.sub("", module[-1]) for module in self._modules)
        tests = self.is_test.tolist()
        return _grouped([name if test else "" for name, test in zip(subjects, tests, strict=True)])

    def named(self, written: str) -> tuple[list[int], int]:
        """The files that a path from any machine may mean, and how many of its parts agree."""
        parts = written.replace("\\", "/").split("/")
        module = module_of("/".join(parts))
        files = [f for f in self._by_name.get(module[-1], ()) if self._is_called(f, parts[-1])]
        return _closest({f: _shared_end(self.paths[f].split("/"), parts) for f in files})

    def modules(self, parts: Sequence[str]) -> tuple[list[int], int]:
        """The files of the module that a dotted name starts with, and how many parts agree."""
        agreeing = {}
        for end in range(len(parts), max(0, len(parts) - 3), -1):
            for file in self._by_name.get(parts[end - 1], ())[:_MAX_NAMESAKES]:
                if language_of(self.paths[file]) and file not in agreeing:
                    agreeing[file] = _shared_end(self._modules[file], parts[:end])
        return _closest(agreeing)

    def imported(self, path: str, written: str) -> list[int]:
        """The files that an import in `path` most likely means."""
        folder, family = folder_of(path), family_of(path)
        parts = tuple(_import_parts(folder, family, written))
        files, together = self._resolved(family, parts) if parts else ([], True)
        if together or len(files) < 2:
            return files
        here = folder.split("/")[::-1]
        return _closest({f: _shared_end(self._modules[f][::-1], here) for f in files})[0]

    def tests_named_for(self, file: int) -> list[int]:
        """Those in the most similar folders, unless they are nearer to a namesake of the file."""
        name, family = self._modules[file][-1], family_of(self.paths[file])
        tests = self._tests_by_subject.get(name.lstrip("_") or "/", ())
        alike = (test for test in tests if family_of(self.paths[test]) == family)
        nearest, shared = _closest({test: self._in_common(file, test) for test in alike})
        rivals = [other for other in self._by_name[name][:_MAX_NAMESAKES] if self.is_source[other]]
        return [t for t in nearest[:10] if all(self._in_common(r, t) <= shared for r in rivals)]

    def _in_common(self, file: int, test: int) -> int:
        return len({*self._modules[file]} & {*self._modules[test][:-1]})

    def _is_called(self, file: int, name: str) -> bool:
        return self.paths[file].rpartition("/")[2] == name

    def _is_top(self, module: list[str], agreeing: int, package: str) -> bool:
        above = "/".join([*module[:-agreeing], "__init__.py"])
        return module[-agreeing] == package and (agreeing > 1 or above not in self.places)

    def _imported(self, family: str, parts: tuple[str, ...]) -> tuple[list[int], bool]:
        """The files that an import may mean, and whether it means all of them."""
        files, agreeing = ([], 0) if family in ("go", "csharp") else self.modules(parts)
        files = [file for file in files if family_of(self.paths[file]) == family]
        if family == "python":  # `import types` is not `from package import types`
            files = [f for f in files if self._is_top(self._modules[f], agreeing, parts[0])]
        if files or family not in IMPORT_FOLDERS:
            return files, False
        namesakes = self._by_folder_name.get(parts[-1], ())
        names = {n: re.split("[/.]", self._folders[n][0]) for n in namesakes}
        folders = _closest({n: _shared_end(names[n], parts) for n in namesakes})[0]
        inside = (file for n in folders[:_MAX_FOLDERS] for file in self._folders[n][1])
        return [file for file in inside if family_of(self.paths[file]) == family], True


def _import_parts(folder: str, family: str, written: str) -> list[str]:
    if family in ("js", "c", "ruby", "go"):
        if written.startswith("."):
            written = posixpath.normpath(f"./{folder}/{written}")
        return module_of(written) if language_of(written) else written.split("/")
    parts = [part for part in re.split(r"[.:{}\s]+", written) if part and part not in _RUST_ROOTS]
    if dots := len(written) - len(written.lstrip(".")):
        above = folder.split("/")
        return above[: max(0, len(above) - dots + 1)] + parts
    return parts


@lru_cache(maxsize=10_000)
def _words(text: str) -> bytes:
    return np.array(sorted(set(hashed(text).tolist())), np.uint32).tobytes()


def _grouped(names: list[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for place, name in enumerate(names):
        groups[name].append(place)
    return dict(groups)


def _shared_end(ours: Sequence[str], theirs: Sequence[str]) -> int:
    pairs = enumerate(zip(reversed(ours), reversed(theirs), strict=False))
    return next((count for count, (a, b) in pairs if a != b), min(len(ours), len(theirs)))


def _closest(scores: dict[int, int]) -> tuple[list[int], int]:
    most = max(scores.values(), default=0)
    return [file for file, score in scores.items() if score == most], most
