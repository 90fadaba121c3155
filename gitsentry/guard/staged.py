"""What makes a staged change risky."""

import re

from gitsentry.base.text import one_line, plural, some
from gitsentry.config.general import PROTECTED_BRANCHES
from gitsentry.git.process import nul_split
from gitsentry.guard.effects.queries import destroys
from gitsentry.guard.settings import MAX_FILES, MAX_LINES
from gitsentry.project import Project

MIGRATIONS = r"(^|/)(migrations?|migrate|alembic|flyway|liquibase)/|(^|/)schema\.(sql|rb|prisma)$"
# What a change touches, the points for it, and the paths that show it.
AREAS = (
    ("database migrations", 3, MIGRATIONS),
    (
        "authentication or security code",
        3,
        r"(^|[/_.-])(o?auth[nz2]?|authenticat\w*|authoriz\w*|login|passwords?|permissions?|rbac|acl"
        r"|jwt|saml|sso|crypto|security|credentials?)([/_.-]|$)",
    ),
    ("payment code", 2, r"(^|[/_.-])(payments?|billing|refunds?)([/_.-]|$)"),
    (
        "CI configuration",
        2,
        r"^\.(github/(workflows|actions)|circleci|buildkite|ci)/|(^|/)(\.gitlab-ci\.yml|jenkinsfile"
        r"|azure-pipelines\.yml|\.travis\.yml|bitbucket-pipelines\.yml|codeowners)$",
    ),
    (
        "infrastructure",
        2,
        r"\.(tf|tfvars|bicep)$|(^|/)(dockerfile[^/]*|(docker-)?compose[\w.-]*\.ya?ml|serverless\.yml"
        r"|nginx\.conf)$|(^|/)(k8s|kubernetes|helm|terraform|ansible|infra|deploy)/",
    ),
    (
        "dependencies",
        1,
        r"(^|/)(package\.json|pyproject\.toml|requirements[\w-]*\.txt|go\.mod|cargo\.toml|gemfile"
        r"|pom\.xml|build\.gradle(\.kts)?)$",
    ),
)
GENERATED = (".lock", "-lock.json", "-lock.yaml", "go.sum", ".snap", ".min.js", ".map", ".svg")
_PROSE = (".md", ".rst", ".adoc", ".png", ".jpg")
_DROPS = (
    r"\b(op\.drop_(table|column)|DeleteModel|RemoveField|drop_table|remove_column|dropColumn)\b"
)
_MOST_FOR_INCIDENTS = 4
_DIFF = ("diff", "--cached", "--no-ext-diff", "--no-textconv", "--no-color", "-M")


def is_protected(project: Project, branch: str | None) -> bool:
    from fnmatch import fnmatchcase

    return any(fnmatchcase(branch or "", glob) for glob in project.settings.get(PROTECTED_BRANCHES))


def line_counts(numstat: bytes) -> dict[str, int]:
    """Changed lines by path, from `--numstat -z`. Generated files count as none."""
    counts, fields = {}, iter(nul_split(numstat))
    for field in fields:
        added, removed, path = field.split("\t", 2)
        if not path:  # a rename: the old and the new name follow
            _, path = next(fields), next(fields)
        counts[path] = 0 if added == "-" or path.endswith(GENERATED) else int(added) + int(removed)
    return counts


def areas(paths: list[str]) -> dict[str, int]:
    points = {}
    code = [path for path in paths if not path.lower().endswith(_PROSE)]
    words = [re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path).lower() for path in code]
    for area, weight, pattern in AREAS:
        search = re.compile(pattern).search
        if hit := [
            path
            for path, word in zip(code, words, strict=True)
            if search(word) or search(path.lower())
        ]:
            points[f"touches {area}: {some(hit, 3)}"] = weight
    return points


def incidents(project: Project, paths: list[str]) -> dict[str, int]:
    from gitsentry.memory.incidents import on_files

    if not (found := on_files(project, paths[:200])):
        return {}
    grave = found[0].severity in ("high", "critical")
    reason = f"{plural(len(found), 'past incident')} on these files: {one_line(found[0].text, 80)}"
    return {reason: 2 + grave + (len(found) > 2)}


def weigh_staged(project: Project, floor: int) -> tuple[dict[str, int], bool]:
    """Points by reason, and whether the change discards files or data."""
    repo, get = project.repo, project.settings.get
    removing = repo.start(*_DIFF, "--name-only", "-z", "--diff-filter=D")
    counts = line_counts(repo.run(*_DIFF, "--numstat", "-z"))
    deleted = nul_split(removing.finish())
    if not counts:
        return {}, False
    paths, lines = list(counts), sum(counts.values())
    size = max(len(paths) / get(MAX_FILES), lines / get(MAX_LINES))
    points = {
        f"changes {plural(lines, 'line')} in {plural(len(paths), 'file')}": sum(
            size > step for step in (0, 0.4, 1, 1, 2.5, 10)
        )
    }
    if deleted:
        weight = sum(len(deleted) >= step for step in (1, 3, 10, 10, 30))
        points[f"deletes {plural(len(deleted), 'file')}: {some(deleted, 3)}"] = weight
    points |= areas(paths)
    if drops := _drops_data(
        project, [path for path in paths if re.search(MIGRATIONS + r"|\.sql$", path.lower())]
    ):
        points[f"{drops} discards data"] = 3
    if sum(points.values()) + 1 + _MOST_FOR_INCIDENTS >= floor:
        if is_protected(project, branch := repo.head().branch):
            points[f"is on the protected branch {branch}"] = 1
        points |= incidents(project, paths)
    return points, bool(deleted or drops)


def _drops_data(project: Project, migrations: list[str]) -> str:
    for path in migrations[:20]:
        if "down" in re.split(r"[/._-]", path.lower()):
            continue
        patch = project.repo.text(*_DIFF, "-U0", "--", f":(literal){path}")
        added = "\n".join(
            line[1:] for line in patch.split("\n") if line[:1] == "+" and line[:3] != "+++"
        )
        upward = re.split(r"(?i)\b(?:def|function|async|exports\.|goose|migrate:?) ?down", added)[0]
        if destroys(upward) or re.search(_DROPS, upward):
            return path
    return ""
