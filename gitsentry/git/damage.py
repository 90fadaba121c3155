"""Finding damaged files in an object folder of ours, and saving what they still hold.

Git takes any file of the right name for the object, and never writes that object again. So a
damaged file has to leave the folder before its content can be stored anew.
"""

import hashlib
import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.git.loose import write_object
from gitsentry.git.process import Git, GitError

SET_ASIDE = "set-aside"
_CHUNK = 1 << 20
_OBJECT_FILE = re.compile(r"[0-9a-f]{38,62}|pack-[0-9a-f]+\.(pack|idx|rev)")


def changed_since(folder: str, since: int) -> list[str]:
    """The files and folders under `folder` whose status changed at `since` (ns) or later."""
    found, folders = [], [folder]
    for each in folders:
        try:
            entries = list(os.scandir(each))
        except FileNotFoundError:
            continue
        for entry in entries:
            try:  # not `suppress`, which is slow: this runs before each tool call
                if disk.changed_at(entry.stat()) >= since:
                    found.append(entry.path)
            except FileNotFoundError:  # a repack is deleting it
                continue
            if entry.is_dir():
                folders.append(entry.path)
    return found


def damaged(paths: Iterable[str], algorithm: str = "sha1") -> list[str]:
    """Those of the paths that are object files, and do not match their own hash."""
    found = []
    for path in paths:
        name = os.path.basename(path)
        if SET_ASIDE in path.split(os.sep)[-4:]:
            continue
        if name == "pack":
            found += _unindexed(path)
        elif _OBJECT_FILE.fullmatch(name):
            with suppress(FileNotFoundError):
                if not (_ends_in_its_hash if "." in name else _is_sound)(path, algorithm):
                    found.append(path)
    return found


def salvage(objects: str, paths: Iterable[str], algorithm: str = "sha1") -> None:
    """Take damaged files of this folder out of use, and keep the objects that can still be read."""
    from tempfile import TemporaryDirectory

    packs = set()
    for path in paths:
        stem, kind = os.path.splitext(path)
        if kind in (".pack", ".idx"):
            packs.add(stem)
        else:
            disk.remove(path)
    for stem in packs:
        with TemporaryDirectory() as empty:  # git wants a repository of the same hash format
            Git(empty).run("init", "-q", "--bare", "--template=", f"--object-format={algorithm}")
            git = Git(empty, {"GIT_DIR": empty, "GIT_OBJECT_DIRECTORY": objects})
            with suppress(FileNotFoundError):  # a repack was deleting it
                _salvage_pack(git, stem, algorithm)


def _is_sound(path: str, algorithm: str) -> bool:
    digest, inflater = hashlib.new(algorithm), zlib.decompressobj()
    with open(path, "rb") as file:
        try:
            while not inflater.eof and (chunk := inflater.unconsumed_tail or file.read(_CHUNK)):
                digest.update(inflater.decompress(chunk, _CHUNK))
            digest.update(inflater.flush())
        except zlib.error:
            return False
        whole = inflater.eof and not inflater.unused_data and not file.read(1)
    return whole and digest.hexdigest() == "".join(path.split(os.sep)[-2:])


def _unindexed(folder: str) -> list[str]:
    names = set(filter(_OBJECT_FILE.fullmatch, os.listdir(folder)))
    bare = (name for name in names if name.endswith(".pack") and f"{name[:-5]}.idx" not in names)
    return [os.path.join(folder, name) for name in bare]


def _ends_in_its_hash(path: str, algorithm: str) -> bool:
    digest = hashlib.new(algorithm)
    with open(path, "rb") as file:
        left = os.fstat(file.fileno()).st_size - digest.digest_size
        while left > 0 and (chunk := file.read(min(left, _CHUNK))):
            digest.update(chunk)
            left -= len(chunk)
        return file.read() == digest.digest()


def _salvage_pack(git: Git, stem: str, algorithm: str) -> None:
    pack, index = stem + ".pack", stem + ".idx"
    disk.remove(stem + ".rev")
    if not os.path.exists(pack):
        disk.remove(index)
        return
    if _ends_in_its_hash(pack, algorithm):
        disk.remove(index)
        with suppress(GitError):
            git.run("index-pack", pack)
            return
    objects = os.path.dirname(os.path.dirname(stem))
    aside = os.path.join(objects, SET_ASIDE, os.urandom(4).hex(), "pack", os.path.basename(stem))
    os.makedirs(os.path.dirname(aside), 0o700, exist_ok=True)
    with suppress(FileNotFoundError):
        os.replace(index, aside + ".idx")
    os.replace(pack, aside + ".pack")
    indexed = os.path.exists(aside + ".idx") and _ends_in_its_hash(aside + ".idx", algorithm)
    if indexed and algorithm == "sha1":
        _copy_readable(aside, objects)
    else:  # this stops at the first damaged object
        git.run("unpack-objects", "-qr", input=disk.read_bytes(aside + ".pack"), ok=range(256))


def _copy_readable(stem: str, objects: str) -> None:
    """Copy each object that still matches its id, wherever in the pack the damage is."""
    import pygit2

    # A pack opens only if its header and trailer agree with its index. The original may be a
    # hard link to the user's file, so they are put right in a copy.
    index, content = disk.read_bytes(stem + ".idx"), disk.read_bytes(stem + ".pack")
    header = b"PACK\0\0\0\2" + index[1028:1032]
    disk.write_atomic(stem + ".pack", header + content[len(header) :] + index[-40:-20])
    source = pygit2.Odb()
    source.add_backend(pygit2.OdbBackendPack(os.path.dirname(os.path.dirname(stem))), 1)
    for oid in source:
        with suppress(KeyError, ValueError, MemoryError, OSError, pygit2.GitError):
            kind, data = source.read(oid)[:2]
            write_object(objects, ("commit", "tree", "blob", "tag")[kind - 1], data)
