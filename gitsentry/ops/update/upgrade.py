"""`update`, and the checks that a user has put on a schedule."""

import subprocess
import time
from collections.abc import Sequence
from importlib import metadata
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.config.setting import Setting
from gitsentry.git.process import Git, GitError
from gitsentry.ops.routing import update_packages
from gitsentry.ops.update import installer, settings, source
from gitsentry.project import Project
from gitsentry.project.background import LAUNCHER


class Update(NamedTuple):
    source: str
    version: str
    available: bool | None  # None when only installing can tell
    updated: bool = False
    renewed: Sequence[str] = ()  # the repository's root, and "global"
    problems: Sequence[str] = ()


def check() -> Update:
    origin = source.recorded()
    return Update(origin.link, metadata.version(source.NAME), source.has_moved(origin))


def update(hooked: Sequence[Project]) -> Update:
    """Install the source again if it has moved, then let the new code renew the hooks."""
    origin, found = source.recorded(), check()
    # An editable install has the folder's code already, but perhaps not its dependencies.
    if found.available is False and origin.kind != "editable":
        return found
    if source.is_behind(origin):
        try:
            Git(origin.path).run("pull", "--quiet", "--ff-only", "--no-rebase")
        except GitError as error:
            raise SentryError(
                f"the clone in {origin.path} cannot be fast-forwarded ({error.cause})",
                "Run `git pull` there, then update again.",
            ) from None
    installer.install(origin)
    renewed, problems = [], []
    for project in hooked:
        place = "global" if project.is_global else project.repo.root
        words, cwd = (["init", "--global"], None) if project.is_global else (["init"], place)
        done = subprocess.run([*LAUNCHER, *words], cwd=cwd, capture_output=True)
        if done.returncode:
            why = done.stderr.decode(errors="replace").strip()
            problems.append(f"`git sentry {' '.join(words)}` did not renew every hook: {why}")
        else:
            renewed.append(place)
    return Update(origin.link, metadata.version(source.NAME), False, True, renewed, problems)


def check_if_due(project: Project) -> None:
    if _is_due(project, settings.CHECK_EVERY):
        outdated = settings.installed_stamp() if check().available else None
        with settings.schedule(project).edit() as known:
            known["outdated"] = outdated


def update_skills_if_due(project: Project) -> None:
    for scope in [project] if project.is_global else [project, Project.user_wide(lenient=True)]:
        if _is_due(scope, settings.SKILLS_EVERY):
            update_packages(scope, "", None)


def _is_due(project: Project, every: Setting[float]) -> bool:
    """An attempt counts, so a source that is down is not asked at each upkeep."""
    if not (seconds := project.settings.get(every)):
        return False
    with settings.schedule(project).edit() as known:
        if due := abs(time.time() - known.get(every.key, 0)) >= seconds:
            known[every.key] = time.time()
    return bool(due)
