"""The models that `models/manifest.json` pins, and their download."""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base import disk, native
from gitsentry.base.errors import describe
from gitsentry.base.shipped import shipped
from gitsentry.base.text import one_line
from gitsentry.memory.embedding.base import ModelUnavailable
from gitsentry.memory.embedding.settings import DOWNLOAD, FOLDER, NAME, URL
from gitsentry.project import Project, user_data_dir

RETRY_SECONDS = 3600
_FAILED = "pull-failed"
OPTIMIZED = "optimized-"  # begins the names of copies that are made from the pinned weights


class Model(NamedTuple):
    name: str
    repository: str
    revision: str
    license: str
    files: dict[str, str]  # path in the repository -> SHA-256
    folder: str

    def path(self, file: str) -> str:
        return os.path.join(self.folder, os.path.basename(file))

    @property
    def present(self) -> bool:
        return all(os.path.isfile(self.path(file)) for file in self.files)

    def damaged(self) -> list[str]:
        """The files that are missing or differ from their checksum."""
        return [f for f, sha in self.files.items() if _sha256(disk.read_bytes(self.path(f))) != sha]


def known(project: Project) -> dict[str, Model]:
    chosen = os.path.expanduser(project.settings.get(FOLDER))
    folder = chosen or os.path.join(user_data_dir(), "models")
    manifest = json.loads(disk.read_bytes(shipped("models", "manifest.json")))
    return {
        name: Model(name, **fields, folder=os.path.join(folder, name))
        for name, fields in manifest.items()
    }


def configured(project: Project) -> Model | None:
    """None when the settings name a folder, an endpoint or no model."""
    return None if project.settings.get(URL) else known(project).get(project.settings.get(NAME))


def pull(model: Model) -> bool:
    """Fetch what is missing or damaged. Returns whether anything was."""
    os.makedirs(model.folder, exist_ok=True)
    with disk.locked(os.path.join(model.folder, "pull.lock"), timeout=1800):
        wanted = model.damaged()
        for file in wanted:
            disk.write_atomic(model.path(file), _download(model, file), mode=0o644)
        for name in os.listdir(model.folder):  # no checksum vouches for these
            if name.startswith(OPTIMIZED):
                disk.remove(os.path.join(model.folder, name))
    return bool(wanted)


def lacking(project: Project) -> str:
    """Why this platform searches by keyword only; empty if it need not."""
    runtime = () if project.settings.get(URL) else ("onnxruntime",)
    return native.lacking("search by meaning", "sqlite_vec", *runtime)


def is_due(project: Project) -> bool:
    """A failure is not retried for an hour, so that searches are quick without a network."""
    model = configured(project)
    if not model or model.present or not project.settings.get(DOWNLOAD) or lacking(project):
        return False
    failed = os.path.join(model.folder, _FAILED)
    return not os.path.exists(failed) or time.time() - os.path.getmtime(failed) >= RETRY_SECONDS


def pull_on_first_use(project: Project) -> None:
    if is_due(project) and (model := configured(project)):
        with suppress(OSError):  # a read-only folder leaves search by keywords
            try:
                pull(model)
            except ModelUnavailable:
                disk.write_atomic(os.path.join(model.folder, _FAILED), b"", durable=False)


def pull_soon(project: Project) -> None:
    """Maintenance fetches it."""
    if is_due(project):
        project.maintain_soon()


def _download(model: Model, file: str) -> bytes:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from tempfile import TemporaryDirectory

    from huggingface_hub import hf_hub_download

    with TemporaryDirectory() as empty:
        for cache in (None, empty):  # the hub's own cache may hold a damaged copy
            try:
                path = hf_hub_download(
                    model.repository, file, revision=model.revision, token=False, cache_dir=cache
                )
            except Exception as error:  # its errors come from whichever HTTP library it uses
                raise ModelUnavailable(
                    f"{model.repository} could not be downloaded: {one_line(describe(error), 160)}",
                    "Check the network, or set `model.name` to a folder that holds the model.",
                ) from None
            if _sha256(content := disk.read_bytes(path)) == model.files[file]:
                return content
    raise ModelUnavailable(
        f"{file} from {model.repository} does not match its checksum, and was not installed",
        "Check HF_ENDPOINT and any proxy.",
    )


def _sha256(content: bytes) -> str:
    from hashlib import sha256

    return sha256(content).hexdigest()
