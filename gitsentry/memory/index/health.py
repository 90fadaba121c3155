"""Whether search by meaning works here."""

from collections.abc import Iterator
from functools import partial

from gitsentry.base.checks import Check
from gitsentry.base.text import plural
from gitsentry.memory.embedding import models
from gitsentry.memory.embedding.settings import DOWNLOAD
from gitsentry.memory.embedding.status import model_status
from gitsentry.memory.index.refresh import local_index
from gitsentry.memory.index.reindex import reindex
from gitsentry.project import Project


def check(project: Project) -> Iterator[Check]:
    status, model = model_status(project), models.configured(project)
    if status.state == "ready":
        yield Check("model", "ok", f"{status.name}: ready")
    elif status.state == "off":
        yield Check("model", "ok", f"{status.name}: off ({status.detail})")
    elif status.state == "not downloaded":
        fix = partial(models.pull, model) if model and project.settings.get(DOWNLOAD) else None
        remedy = "Run `git sentry model pull`, or set `model.name` to none."
        yield Check("model", "warn", "not downloaded yet, so only keywords match", remedy, fix)
    else:
        fix = partial(models.pull, model) if model else None
        yield Check("model", "warn", status.detail, "Search is by keyword only.", fix)
    index = local_index(project)
    if not index.exists:
        return
    if index.is_sound():
        records = index.statistics([]).documents
        embedded = records - index.backlog(index.model())
        yield Check("index", "ok", f"{plural(records, 'record')}, {embedded:,} embedded")
    else:
        remedy = "Run `git sentry reindex`."
        yield Check(
            "index", "warn", "the search index is damaged", remedy, partial(reindex, project)
        )
