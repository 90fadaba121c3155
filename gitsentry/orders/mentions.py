"""Paths that instruction files mention and that are not there."""

import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from gitsentry.git.process import nul_split
from gitsentry.git.repo import Repo
from gitsentry.orders import documents
from gitsentry.orders.prose import Sentence

_WORD = re.compile(r"\]\((?P<link>[^)\s#]+)[^)]*\)|[^\s`\"'()\[\],;]+")
_PATH = re.compile(r"(?:\.{1,2}/)*\.?\w[\w./-]*")
_FILE = re.compile(r"\w\.(?:md|mdc|txt|toml|ya?ml|cfg|ini|py|sh|rs|go|rb|java|sql|tsx|jsx)$")
_SAMPLE = re.compile(r"(?:^|[/_.-])(?:foo|bar|xxx|example|my|your|name|path/to)(?:$|[/_.-])", re.I)
# Such a sentence speaks of files that need not exist.
_HYPOTHETICAL = re.compile(
    r"\b(?:e\.g|for example|such as|like|creates?|named|generates?|writes|outputs?|removed|deleted"
    r"|no longer|(?:never|not|n't) (?:add|commit)|if (?:present|it exists))\b",
    re.IGNORECASE,
)
HISTORY = 2000  # commits searched for a deleted path


def missing_paths(
    repo: Repo, files: list[str], sentences: list[Sentence]
) -> list[tuple[Sentence, str]]:
    present, gone = _endings(files), None
    missing = []
    for sentence in sentences:
        bases = {"", documents.scope(sentence.path), posixpath.dirname(sentence.path)}
        for path, quoted, linked in _mentions(sentence.text):
            places = [posixpath.normpath(posixpath.join(base, path)) for base in sorted(bases)]
            places = [place for place in places if place.split("/")[0] != ".."]
            name = posixpath.normpath(path)
            if name in present or any(os.path.lexists(f"{repo.root}/{p}") for p in places):
                continue
            gone = _endings(_deleted(repo)) if gone is None else gone
            has_extension = "/" in name and re.search(r"\w\.[a-z]{1,5}$", name)
            known_folder = "/" in name and name.split("/")[0] in present
            looks_real = (
                (quoted and (known_folder or _FILE.search(name)))
                or (has_extension and "." not in name.split("/")[0][1:])
                or (known_folder and path.endswith("/"))
            ) and not (_HYPOTHETICAL.search(sentence.text) or _SAMPLE.search(name))
            was_real = name in gone and ("/" in path or "." in path)
            if places and (linked or was_real or looks_real):
                missing.append((sentence, path, places[-1] + ("/" if path[-1] == "/" else "")))
    ignored = repo.ignored([place for _, _, place in missing if not _under_link(repo, place)])
    return [(sentence, path) for sentence, path, place in missing if place not in ignored]


def _mentions(text: str) -> Iterator[tuple[str, bool, bool]]:
    """Each word that could be a path, whether it is in backticks, and whether it is a link."""
    for found in _WORD.finditer(text):
        word = unquote(found["link"] or "") or found[0].rstrip(".:!?")
        imported = word.startswith("@") and _FILE.search(word) is not None
        word = re.sub(r":\d+(-\d+)?$|::.*", "", word[imported:]).replace("\\", "/")
        if _PATH.fullmatch(word) and (found["link"] or "/" in word or "." in word):
            quoted = text.count("`", 0, found.start()) % 2 == 1
            yield word, quoted, bool(found["link"]) or (imported and not quoted)


def _endings(files: list[str]) -> set[str]:
    """Every file and folder, by each ending of its path: prose often leaves the start out."""
    paths = set(files)
    for path in files:
        while (path := posixpath.dirname(path)) and path not in paths:
            paths.add(path)
    return {path.split("/", n)[-1] for path in paths for n in range(path.count("/") + 1)}


def _deleted(repo: Repo) -> list[str]:
    names = ("-z", "--name-only", "--no-renames", "--diff-filter=D")
    recent = repo.run("rev-list", f"-{HISTORY}", "--ignore-missing", "HEAD", "--")
    committed = repo.run("diff-tree", "--stdin", "-r", "--no-commit-id", *names, input=recent)
    return nul_split(committed + repo.run("ls-files", "-z", "--deleted"))


def _under_link(repo: Repo, path: str) -> bool:
    """Git refuses to say whether such a path is ignored."""
    full = os.path.normpath(os.path.join(repo.root, path))
    return os.path.realpath(full) != full
