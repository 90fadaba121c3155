"""The project that covers the current folder, and paths as they are typed in it."""

import os
from collections.abc import Iterable

import click

from gitsentry.base.errors import SentryError
from gitsentry.cli.output import say
from gitsentry.project import Project
from gitsentry.savepoints.points import restore_fault


def open_covering(*, lenient: bool = False) -> Project:
    """The project whose save points hold the current folder. Tells of a restore that was killed.

    Saving and restoring are `lenient`: a broken policy file may be just what is to be undone.
    """
    project = Project.covering(lenient=lenient)
    project.store.settle()
    if fault := project.faults().get(restore_fault(project)):
        say((fault["message"], "yellow"), err=True)

    @click.get_current_context().call_on_close
    def tell_problems() -> None:
        for problem in project.settings.problems:
            say((problem, "yellow"), err=True)

    return project


class PathsAfterDashes(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["paths"] = args[cut + 1 :]
        return rest


def from_root(project: Project, paths: Iterable[str], *, outside: bool = False) -> list[str]:
    """Paths as typed in the current folder, made relative to the repository's root."""
    found = []
    for path in paths:
        if (inside := project.repo.relative(os.path.abspath(path))) is None:
            if not outside:
                raise SentryError(f"{path} is outside the repository")
            inside = os.path.relpath(os.path.realpath(path), project.repo.root).replace(os.sep, "/")
        found.append(inside)
    return found
