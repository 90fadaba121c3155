"""A folder: a mounted drive, a network share, or one that another program mirrors."""

import os
import shutil
import time
from collections.abc import Collection
from contextlib import suppress

from gitsentry.base import disk
from gitsentry.sync.transports.contract import NAME, Raced, Stat, Unreachable

_DRAFT = ".gitsentry-upload-"
_ABANDONED_SECONDS = 3600


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path

    def list(self) -> dict[str, Stat]:
        if not os.path.isdir(self.path):
            raise Unreachable(f"the sync folder {self.path} is not there", "Is its drive mounted?")
        found = {}
        for entry in os.scandir(self.path):
            with suppress(FileNotFoundError):
                if NAME.fullmatch(entry.name) and entry.is_file():
                    info = entry.stat()
                    found[entry.name] = Stat(info.st_size, f"{info.st_mtime_ns}-{info.st_ctime_ns}")
        return found

    def download(self, name: str, path: str) -> None:
        try:
            shutil.copyfile(os.path.join(self.path, name), path)
        except FileNotFoundError:
            raise Raced(name) from None

    def upload(self, name: str, path: str) -> None:
        draft = os.path.join(self.path, _DRAFT + os.urandom(8).hex())
        try:
            with open(path, "rb") as source, open(draft, "xb") as out:
                shutil.copyfileobj(source, out)
                out.flush()
                disk.sync(out.fileno(), wait=False)
            _publish(draft, os.path.join(self.path, name))
        except (FileExistsError, FileNotFoundError):
            raise Raced(name) from None
        finally:
            disk.remove(draft)
        with suppress(OSError):  # some network shares cannot
            disk.sync_folder(self.path)

    def delete(self, names: Collection[str], *, purge: bool) -> None:
        # A killed upload's draft may hold an erased body. A live writer just tries again.
        for entry in os.scandir(self.path):
            with suppress(FileNotFoundError):
                if entry.name.startswith(_DRAFT) and (
                    purge or time.time() - entry.stat().st_mtime > _ABANDONED_SECONDS
                ):
                    os.unlink(entry.path)
        for name in names:
            disk.remove(os.path.join(self.path, name))


def _publish(draft: str, path: str) -> None:
    try:
        os.link(draft, path)
    except OSError:  # taken, or FAT and many shares, which have no hard links
        if os.path.lexists(path):
            raise FileExistsError(path) from None
        os.rename(draft, path)
