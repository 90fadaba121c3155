"""A review of the whole repository: secrets, dangerous code, exposed files and the hooks."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitsentry.base import clock, disk
from gitsentry.base.checks import Check
from gitsentry.base.patterns import matches
from gitsentry.detect.custom import compiled
from gitsentry.detect.rules.code import DANGERS
from gitsentry.detect.source import Source
from gitsentry.git.process import nul_split
from gitsentry.ops.scan import scan
from gitsentry.orders import changes
from gitsentry.plugins.run import call_all
from gitsentry.project import Project
from gitsentry.secrets.findings import Finding, Policy, blocking
from gitsentry.secrets.folders import File, files_at

_LARGEST_CODE = 2 << 20
_LONGEST_LINE = 1000  # longer ones are minified
_LARGEST_KEY = 1 << 16
_ENV_FILES = (".env", ".env.*", "*.env", ".envrc")
_ENV_TEMPLATES = ("example", "sample", "template", "dist", "defaults", "schema", "tpl", "vault")
_KEY_FILES = ("*.pem", "*.key", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*")
_KEY_STORES = ("*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", ".netrc", ".pgpass")


class Weakness(NamedTuple):
    path: str
    line: int  # 0 for the file as a whole
    rule: str
    advice: str


class Health(NamedTuple):
    name: str
    status: str
    detail: str
    remedy: str


class Audit(NamedTuple):
    time: str
    secrets: list[Finding]
    history: list[Finding]
    allowed: list[Finding]
    dangerous_code: list[Weakness]
    env_files: list[Weakness]
    key_permissions: list[Weakness]
    health: list[Health]

    @property
    def failed(self) -> bool:
        """Dangerous code and health are only reported."""
        return bool(self.secrets or self.history or self.env_files or self.key_permissions)


def audit(project: Project, checks: Iterable[Check], *, history: bool = True) -> Audit:
    files = list(dict.fromkeys(files_at(project, ())))
    in_tree = scan(project, allowed=True)
    from_plugins, plugin_faults = _ask_plugins(project)
    return Audit(
        clock.iso(),
        blocking(in_tree),
        scan(project, history="") if history else [],
        [finding for finding in in_tree if finding.allowed],
        dangerous_code(project) + from_plugins,
        list(_env_files(files)),
        list(_loose_keys(project, files)),
        [*(Health(c.name, c.status, c.detail, c.remedy) for c in checks), *plugin_faults],
    )


def dangerous_code(
    project: Project, paths: Sequence[str] = (), *, staged: bool = False
) -> list[Weakness]:
    """In the files that are staged, or in paths; by default in the working tree."""
    if staged:
        texts = changes.texts(project.repo, changes.staged(project.repo))
        contents = ((path, new or b"") for path, _, new in texts)
    else:
        files = dict.fromkeys(files_at(project, paths))
        small = (file for file in files if os.path.getsize(file.location) <= _LARGEST_CODE)
        contents = ((file.name, disk.read_bytes(file.location)) for file in small)
    ignores = Policy(project).ignores
    return [w for name, data in contents if not ignores(name) for w in dangers_in(data, name)]


def dangers_in(data: bytes, path: str) -> list[Weakness]:
    """Text with no `path` is taken for code."""
    kind = Source(b"", path).kind if path else "code"
    found = set()
    for danger in DANGERS:
        if kind != "code" and not (kind == "config" and danger.in_settings):
            continue
        number, counted = 1, 0
        # \s must not run over the end of a line.
        for match in compiled(danger.pattern.replace(r"\s", r"[ \t]")).finditer(data):
            at = match.end() - 1
            floor = max(0, at - _LONGEST_LINE)
            start = data.rfind(b"\n", floor, at) + 1 or floor
            line = data[start : start + _LONGEST_LINE].partition(b"\n")[0]
            number, counted = number + data.count(b"\n", counted, at), at
            if len(line) == _LONGEST_LINE or line.lstrip().startswith((b"#", b"//", b"* ", b"/*")):
                continue
            if not (danger.unless and compiled(danger.unless).search(line)):
                found.add(Weakness(path, number, danger.rule, danger.advice))
    return sorted(found)


def _ask_plugins(project: Project) -> tuple[list[Weakness], list[Health]]:
    found, faults = [], []
    for outcome in call_all(project, "auditor"):
        problem = outcome.error
        try:
            found += [
                Weakness(
                    str(w["path"]), int(w.get("line", 0)), str(w["rule"]), str(w.get("advice", ""))
                )
                for w in outcome.result or ()
            ]
        except (KeyError, TypeError, ValueError):
            problem = "it did not return a list of findings, each with a path and a rule"
        if problem:
            faults.append(Health(f"auditor {outcome.name}", "fail", problem, ""))
    return found, faults


def _env_files(files: list[File]) -> Iterator[Weakness]:
    advice = "Add it to .gitignore, and if it is tracked, run `git rm --cached` on it."
    for file in files:
        name = os.path.basename(file.name).lower()
        if matches(_ENV_FILES, name) and set(name.split(".")).isdisjoint(_ENV_TEMPLATES):
            yield Weakness(file.name, 0, "env-file-not-ignored", advice)


def _loose_keys(project: Project, files: list[File]) -> Iterator[Weakness]:
    if sys.platform == "win32":
        return
    # Ignored files count too, but not those in an ignored folder of other people's packages.
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    ignored = nul_split(project.repo.run("ls-files", *options))
    names = [file.name for file in files]
    for name in ignored:
        folder = os.path.join(project.repo.root, name)
        inside = os.listdir(folder) if name.endswith("/") and os.access(folder, os.R_OK) else [""]
        names += (name + entry for entry in inside)
    for name in sorted(set(names)):
        if matches(_KEY_FILES + _KEY_STORES, os.path.basename(name)):
            location = os.path.join(project.repo.root, name)
            mode = os.lstat(location).st_mode
            if stat.S_ISREG(mode) and mode & 0o077 and _holds_key(location):
                advice = f"Its mode is {stat.S_IMODE(mode):o}: run `chmod 600` on it."
                yield Weakness(name, 0, "key-readable-by-others", advice)


def _holds_key(location: str) -> bool:
    if matches(_KEY_STORES, os.path.basename(location)):
        return True
    with open(location, "rb") as file:
        head = file.read(_LARGEST_KEY)
    public = b"CERTIFICATE" in head or b"PUBLIC" in head or not location.endswith(".key")
    return b"PRIVATE KEY" in head or not public
