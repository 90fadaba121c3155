"""Whether the scanner works, and at full speed."""

from collections.abc import Iterator

from gitsentry.base.checks import Check
from gitsentry.base.errors import SentryError
from gitsentry.base.text import some
from gitsentry.detect import matcher
from gitsentry.detect.rules.formats import FORMATS
from gitsentry.detect.rules.named import NAMED
from gitsentry.project import Project
from gitsentry.secrets import named


def check(project: Project) -> Iterator[Check]:
    if not (folder := matcher.prepare()):
        yield Check("secret scanner", "ok", f"{len(FORMATS) + len(NAMED)} credential formats")
    else:
        detail = f"{folder} cannot be written, so every hook compiles the rules again"
        yield Check("secret scanner", "warn", detail, "Set XDG_CACHE_HOME to a writable folder.")
    if absent := named.missing(project):
        detail = f"no value on this machine for {some(absent, 10)}"
        yield Check("named secrets", "warn", detail, "Run `git sentry secret set NAME` for each.")
    for name, entry in project.vault.entries().items():
        try:
            project.vault.value(name, entry)
        except SentryError as error:
            detail = f"{error.cause}, so its value is neither hidden nor blocked"
            yield Check("named secrets", "warn", detail, error.remedy)
