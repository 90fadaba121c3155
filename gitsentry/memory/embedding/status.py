"""Which model is in use, and whether it works."""

from typing import Literal, NamedTuple

from gitsentry.memory.embedding import models
from gitsentry.memory.embedding.base import ModelUnavailable
from gitsentry.memory.embedding.load import require_embedder
from gitsentry.memory.embedding.settings import NAME, URL
from gitsentry.project import Project


class ModelStatus(NamedTuple):
    name: str
    state: Literal["ready", "off", "not downloaded", "failing"]
    detail: str = ""


def model_status(project: Project) -> ModelStatus:
    """A pinned model is checked against its checksums; any other has to embed a word."""
    name, model = project.settings.get(NAME), models.configured(project)
    if name.lower() == "none":
        return ModelStatus(name, "off", "search is by keyword only")
    if why := models.lacking(project):
        return ModelStatus(name, "off", why)
    if model and not model.present:
        return ModelStatus(name, "not downloaded", "`git sentry model pull` fetches it")
    if model and (damaged := model.damaged()):
        detail = (
            f"{model.path(damaged[0])} does not match its checksum. Run `git sentry model pull`."
        )
        return ModelStatus(name, "failing", detail)
    if model:
        return ModelStatus(name, "ready", model.folder)
    try:
        width = require_embedder(project).embed(["test"])[0].shape[1]
    except ModelUnavailable as error:
        return ModelStatus(name, "failing", str(error))
    source = "an endpoint" if project.settings.get(URL) else "a folder"
    return ModelStatus(name, "ready", f"{width} dimensions, from {source}")
