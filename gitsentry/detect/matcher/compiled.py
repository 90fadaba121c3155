"""Matching with Hyperscan.

Compiling the patterns takes seconds, so the result is kept in the user's cache folder.
"""

import os
import sys
import time
from _thread import _local, allocate_lock
from contextlib import suppress
from zlib import crc32

import hyperscan

from gitsentry.base import disk
from gitsentry.base.shipped import PACKAGE
from gitsentry.detect.matcher.patterns import FIRST_FORMAT, patterns
from gitsentry.detect.rules.formats import FORMATS
from gitsentry.detect.rules.phrases import PHRASES
from gitsentry.detect.rules.triggers import TRIGGERS

_KEEP_SECONDS = 30 * 86400

_loading = allocate_lock()
_loaded: list[hyperscan.Database] = []
_thread = _local()


def places(data: bytes) -> list[tuple[int, int]]:
    if not hasattr(_thread, "scratch"):
        _thread.scratch = hyperscan.Scratch(database())
    found: list[tuple[int, int]] = []

    def note(id: int, start: int, end: int, flags: int, context: object) -> None:
        found.append((id, start if id >= FIRST_FORMAT else end))

    _loaded[0].scan(data, note, scratch=_thread.scratch)
    return found


def prepare() -> str:
    """Returns the cache folder if it cannot be written."""
    database()
    return "" if os.path.exists(path := cache_file()) else os.path.dirname(path)


def database() -> hyperscan.Database:
    with _loading:
        if not _loaded:
            path = cache_file()
            _loaded.append(_read(path) or _build(path))
    return _loaded[0]


def cache_file() -> str:
    """Named after the rules. platformdirs would take longer to import than a scan takes."""
    folder = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(folder):
        default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
        folder = os.environ.get("LOCALAPPDATA") or os.path.expanduser(default)
    notation = disk.read_bytes(os.path.join(PACKAGE, "detect", "rules", "shape.py"))
    texts = (*TRIGGERS.values(), *(p.trigger for p in PHRASES), *FORMATS.values())
    version = hyperscan.__version__  # type: ignore[attr-defined]  # its stubs leave it out
    digest = crc32("\n".join((*texts, version)).encode(), crc32(notation))
    return os.path.join(folder, "gitsentry", f"secret-rules-{digest:08x}.db")


def _read(path: str) -> hyperscan.Database | None:
    try:
        stored = disk.read_bytes(path)
        if stored[:4] != _seal(path, stored[4:]):
            return None
        loaded = hyperscan.loadb(stored[4:], hyperscan.HS_MODE_BLOCK)
        hyperscan.Scratch(loaded)  # fails if it was built for another processor
    except (OSError, hyperscan.error):
        return None
    return loaded


def _seal(path: str, content: bytes) -> bytes:
    return crc32(content, crc32(os.path.basename(path).encode())).to_bytes(4, "big")


def _build(path: str) -> hyperscan.Database:
    built = hyperscan.Database(mode=hyperscan.HS_MODE_BLOCK)
    built.compile(
        patterns(),
        ids=list(range(FIRST_FORMAT + len(FORMATS))),
        flags=[0] * FIRST_FORMAT + [hyperscan.HS_FLAG_SOM_LEFTMOST] * len(FORMATS),
    )
    with suppress(OSError):  # without a cache, scans are only slower
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        content = hyperscan.dumpb(built)
        disk.write_atomic(path, _seal(path, content) + content, durable=False)
        for entry in os.scandir(os.path.dirname(path)):
            old = entry.stat().st_mtime < time.time() - _KEEP_SECONDS
            if old and entry.name.startswith("secret-rules-"):
                disk.remove(entry.path)
    return built
