"""The user's own objects that save points rest on: HEAD's history and staged content.

They are kept in a bare object folder, apart from the store, because they are in the user's
hash format and may be shallow or partial. The user's `git gc` cannot touch them there.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.base.state import State, file_name
from gitsentry.git.loose import flat_tree, write_object
from gitsentry.git.process import Git
from gitsentry.git.repo import Repo

_PACK = ("pack-objects", "-q", "--non-empty", "--delta-base-offset")
_PACK_REVS = (*_PACK, "--revs", "--missing=allow-any", "--no-use-bitmap-index")
_REMEMBERED_TIPS = 32
_MOST_PACKS = 30


class History:
    def __init__(self, home: str, repo: Repo, prefix: str) -> None:
        """`prefix` is where a nested repository sits in the project."""
        name = f"nested-{file_name(prefix)}" if prefix else "top"
        self.objects = os.path.join(home, "history", f"{name}-{repo.object_format}")
        self._repo = repo
        self._theirs = os.path.join(repo.common_dir, "objects")
        self._known = State(os.path.join(self.objects, "tips.json"))
        self._shallow = os.path.join(self.objects, "shallow")

    def keep(self, commits: Iterable[str], blobs: Iterable[str] = ()) -> str:
        """Own these objects and all behind them. Returns a tree that lists the blobs, if any."""
        os.makedirs(os.path.join(self.objects, "pack"), 0o700, exist_ok=True)
        self._note_shallow()
        listed = flat_tree({oid: oid for oid in blobs})
        held = (
            write_object(self.objects, "tree", listed, self._repo.object_format) if listed else ""
        )
        wanted = [*commits, *filter(None, [held])]
        known = self._known.read()
        tips = known.get("tips")
        if not (new := [oid for oid in wanted if oid not in (tips or ())]):
            return held
        if tips is None:
            self._link_everything()
        else:
            revisions = [*new, *(f"^{tip}" for tip in tips)]
            _pack(self._ours(), (*_PACK_REVS, "--window=0"), revisions, self.objects)
        recent = list(dict.fromkeys([*wanted, *(tips or ())]))
        self._known.write(known | {"tips": recent[: len(wanted) + _REMEMBERED_TIPS]})
        return held

    def reading(self) -> Git:
        """Git in the user's repository, seeing the kept objects too."""
        return self._with(GIT_ALTERNATE_OBJECT_DIRECTORIES=_quoted(self.objects))

    def give_back(self, oids: list[str]) -> None:
        """Put objects that the user's refs no longer reach back into their repository."""
        if oids:
            theirs = self._repo.text("for-each-ref", "--format=^%(objectname)").split()
            _pack(self.reading(), _PACK_REVS, [*oids, *theirs], self._theirs)

    def give_back_boundary(self) -> None:
        """For a repository that is being made anew: where its shallow history stops."""
        if boundary := disk.read_bytes(self._shallow):
            disk.write_atomic(os.path.join(self._repo.common_dir, "shallow"), boundary, mode=0o666)

    def is_untidy(self) -> bool:
        return os.path.isdir(self.objects) and (self._is_bloated() or bool(self._small_packs()))

    def compact(self, needed: list[str]) -> None:
        """Start afresh once dead weight outgrows the user's repository, or merge small packs."""
        old = list(_object_files(self.objects))
        if self._is_bloated():
            new = _pack(self._ours(), _PACK_REVS, needed, self.objects)
            size = sum(os.path.getsize(p) for p in _object_files(self.objects) if new and new in p)
            self._known.write({"tips": needed[:_REMEMBERED_TIPS], "size": size}, durable=True)
        else:
            small = self._small_packs()
            names = [os.path.basename(path) for path in small]
            new = _pack(self._ours(), (*_PACK, "--stdin-packs"), names, self.objects)
            old = [path for path in old if os.path.splitext(path)[0] + ".pack" in small]
        for path in sorted(old):  # an index goes before its pack
            if not new or new not in path:
                disk.remove(path)

    def _unshared(self) -> dict[str, int]:
        files = {path: os.stat(path) for path in _object_files(self.objects)}
        return {path: info.st_size for path, info in files.items() if info.st_nlink == 1}

    def _is_bloated(self) -> bool:
        theirs = sum((disk.stamp(path) or [0, 0])[1] for path in _object_files(self._theirs))
        fair = max(theirs, int(self._known.read().get("size", 0)))
        return sum(self._unshared().values()) > 2 * fair + (1 << 20)

    def _small_packs(self) -> list[str]:
        small = [
            p for p, size in self._unshared().items() if p.endswith(".pack") and size < 8 << 20
        ]
        return small if len(small) > _MOST_PACKS else []

    def _with(self, **env: str) -> Git:
        boundary = {"GIT_SHALLOW_FILE": self._shallow} if os.path.exists(self._shallow) else {}
        return self._repo.using(**env, **boundary)

    def _ours(self) -> Git:
        theirs = _quoted(self._theirs)
        return self._with(
            GIT_OBJECT_DIRECTORY=self.objects, GIT_ALTERNATE_OBJECT_DIRECTORIES=theirs
        )

    def _note_shallow(self) -> None:
        ours = set(disk.read_bytes(self._shallow).split())
        theirs = set(disk.read_bytes(os.path.join(self._repo.common_dir, "shallow")).split())
        if theirs - ours:
            disk.write_atomic(self._shallow, b"\n".join([*sorted(ours | theirs), b""]))

    def _link_everything(self) -> None:
        """As `git clone --local` does: no time and no disk, however long the history."""
        counted = self._repo.text("-c", "core.quotePath=false", "count-objects", "-v").splitlines()
        borrowed = [line.partition(": ")[2] for line in counted if line.startswith("alternate: ")]
        for folder in (self._theirs, *borrowed) * 2:  # twice: a gc may be moving objects
            for path in _object_files(folder):
                target = os.path.join(self.objects, os.path.relpath(path, folder))
                os.makedirs(os.path.dirname(target), exist_ok=True)
                with suppress(FileExistsError, FileNotFoundError):
                    disk.link_or_copy(path, target)


def copy_tree(repo: Repo, tree: str, objects: str) -> None:
    """Copy one tree of the user's, with its files, into an object folder of ours."""
    theirs = _quoted(os.path.join(repo.common_dir, "objects"))
    git = repo.using(GIT_OBJECT_DIRECTORY=objects, GIT_ALTERNATE_OBJECT_DIRECTORIES=theirs)
    _pack(git, (*_PACK_REVS, "--window=0"), [tree], objects)


def _pack(git: Git, command: tuple[str, ...], lines: list[str], objects: str) -> str:
    settings = ("core.fsync=pack,pack-metadata", "pack.packSizeLimit=0", "core.commitGraph=0")
    options = [word for setting in settings for word in ("-c", setting)]
    listing = "".join(line + "\n" for line in lines).encode()
    return git.text(*options, *command, os.path.join(objects, "pack", "pack"), input=listing)


def _object_files(objects: str) -> Iterator[str]:
    for name in os.listdir(objects):
        if name == "pack" or len(name) == 2:
            with suppress(FileNotFoundError):
                for file in os.listdir(os.path.join(objects, name)):
                    packed = file.endswith((".pack", ".idx", ".rev"))
                    if not file.startswith(("tmp", ".")) and (packed or name != "pack"):
                        yield os.path.join(objects, name, file)


def _quoted(path: str) -> str:
    """Git splits its list of alternates at a colon, unless the path is quoted."""
    return json.dumps(path, ensure_ascii=False)
