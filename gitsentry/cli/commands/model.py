import click

from gitsentry.base.errors import SentryError
from gitsentry.cli.options import json_option
from gitsentry.cli.output import answer, print_json, say
from gitsentry.memory.embedding import models
from gitsentry.memory.embedding.status import model_status
from gitsentry.project import Project


@click.group()
def command() -> None:
    """Download and check the embedding model that search uses."""


@command.command()
@click.argument("name", required=False)
@json_option
def pull(name: str | None, as_json: bool) -> None:
    """Download a model, by default the configured one, and verify its checksums."""
    project = Project.anywhere()
    model = models.known(project).get(name) if name else models.configured(project)
    if not model:
        cause = f"there is no model {name!r}" if name else "the settings name no model to download"
        raise SentryError(cause, "`git sentry model list` shows those that can be downloaded.")
    downloaded = models.pull(model)
    answer(
        as_json,
        {"name": model.name, "folder": model.folder, "downloaded": downloaded},
        f"{model.name} is {'now' if downloaded else 'already'} in {model.folder}.",
    )


@command.command("list")
@json_option
def list_models(as_json: bool) -> None:
    """List the models that can be downloaded."""
    known = models.known(Project.anywhere()).values()
    if as_json:
        print_json([model._asdict() | {"present": model.present} for model in known])
        return
    for model in known:
        state = "downloaded" if model.present else "not downloaded"
        say((model.name, "bold"), f"  {model.repository}, {model.license}, {state}")


@command.command()
@json_option
def status(as_json: bool) -> int:
    """Show which model is in use and whether it works. Exits 1 if it is failing."""
    found = model_status(Project.anywhere())
    answer(as_json, found, (found.name, "bold"), f": {found.state} ({found.detail})")
    return int(found.state == "failing")
