"""A zip file, written once from start to end, or read."""

import shutil
import zipfile
from collections.abc import Collection

from gitsentry.sync.refusals import Tampered
from gitsentry.sync.transports.contract import NAME, Stat


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self._zip = file

    def list(self) -> dict[str, Stat]:
        files = (info for info in self._zip.infolist() if NAME.fullmatch(info.filename))
        return {info.filename: Stat(info.file_size, str(info.CRC)) for info in files}

    def download(self, name: str, path: str) -> None:
        with open(path, "wb") as out:
            try:
                with self._zip.open(name) as source:
                    shutil.copyfileobj(source, out)
            except (zipfile.BadZipFile, EOFError, RuntimeError):
                raise Tampered(name) from None

    def upload(self, name: str, path: str) -> None:
        self._zip.write(path, name)

    def delete(self, names: Collection[str], *, purge: bool) -> None:
        raise NotImplementedError("an archive is never rewritten")
