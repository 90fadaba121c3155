"""Evidence that a tool made a path and would make it again. A common name alone is none."""

import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from gitsentry.savepoints.coverage import folders_above


class Output(NamedTuple):
    """A tool's folder. Each field lists alternatives, and each field that is set must match."""

    names: str = ""  # how the folder's path ends
    beside: str = ""  # patterns for a manifest, in the folder where that ending starts
    inside: str = ""  # a file or folder that the tool puts in it


OUTPUTS = (
    Output(inside="pyvenv.cfg conda-meta CACHEDIR.TAG CMakeCache.txt meson-private"),
    # Names that only one tool uses.
    Output("node_modules bower_components .pnpm-store .parcel-cache .turbo .nyc_output"),
    Output("__pycache__ .pytest_cache .mypy_cache .ruff_cache .import_linter_cache .eggs"),
    Output(".tox .nox .sass-cache .dart_tool .stack-work dist-newstyle .zig-cache"),
    Output(".terraform/providers .terraform/modules"),  # its other files name the state in use
    Output("target", beside="Cargo.toml pom.xml build.sbt project.clj"),
    Output("build .gradle", beside="build.gradle* settings.gradle*"),
    Output("build", beside="pubspec.yaml"),
    Output("obj bin/Debug bin/Release", beside="*.csproj *.fsproj *.vbproj"),
    Output(".next .nuxt .svelte-kit .angular .astro .docusaurus .vite", beside="package.json"),
    Output(".yarn/cache .yarn/unplugged", beside="package.json"),
    Output(".output", beside="nuxt.config.*"),
    Output("dist", beside="vite.config.* astro.config.* angular.json"),
    Output("_build", beside="mix.exs dune-project rebar.config conf.py"),
    Output("deps", beside="mix.lock"),
    Output(".build", beside="Package.swift"),
    Output("zig-out", beside="build.zig"),
    Output("Pods", beside="Podfile.lock"),
    Output("vendor/bundle", beside="Gemfile.lock"),
    Output("tmp/cache", beside="config.ru"),
    Output("var/cache", beside="symfony.lock"),
    Output("vendor", beside="composer.json", inside="autoload.php"),
    Output("vendor", beside="go.mod", inside="modules.txt"),
    Output("cdk.out", beside="cdk.json"),
    Output("_site .jekyll-cache", beside="_config.yml"),
    Output("htmlcov", inside="status.json"),
    Output("coverage", inside="lcov-report coverage-final.json"),
    Output("DerivedData", inside="ModuleCache.noindex"),
)
# How a file's name ends, and what its source's name has in that place.
COMPILED = {
    ".pyc": (".py",),
    ".class": (".java",),
    ".o": (".c", ".cc", ".cpp", ".cxx", ".s", ".S"),
    "-shm": ("",),  # SQLite's shared memory, which it makes again from the database and its log
}
_CACHE_FILE = re.compile(r"(^|/)(\.DS_Store|Thumbs\.db|\.eslintcache|[^/]*\.tsbuildinfo)$")
# With one of these, a folder is someone's project, even if a tool was run in place.
_SOURCES = (".git", "CMakeLists.txt", "pyproject.toml", "requirements.txt")
_ENDINGS = [(f"/{name}", rule) for rule in OUTPUTS for name in rule.names.split()]
_NAMED = tuple(ending for ending, _ in _ENDINGS)
_MARKERS = " ".join(rule.inside for rule in OUTPUTS if not rule.names)


def is_rebuildable(root: str, path: str) -> bool:
    """Whether `path`, given from `root` with `/`, is a tool's output or lies inside one."""
    path = path.rstrip("/")
    if not path or is_output_file(root, path):
        return bool(path)
    return any(is_output_folder(root, folder) for folder in (path, *folders_above(path)))


def is_output_folder(root: str, path: str) -> bool:
    full = f"{root}/{path}"
    if _has(full, _MARKERS):
        return not _has(full, " ".join(_SOURCES))
    if path.endswith(".egg-info"):
        return _has(full, "PKG-INFO")
    return full.endswith(_NAMED) and any(
        f"/{path}".endswith(ending)
        and (not rule.inside or _has(full, rule.inside))
        and (not rule.beside or _has_like(full.removesuffix(ending), rule.beside))
        and not _has(full, ".git")
        for ending, rule in _ENDINGS
    )


def is_output_file(root: str, path: str) -> bool:
    for ending, sources in COMPILED.items():
        if path.endswith(ending):
            stem = f"{root}/{path.removesuffix(ending)}"
            return any(os.path.isfile(stem + source) for source in sources)
    return bool(_CACHE_FILE.search(path))


def _has(folder: str, names: str) -> bool:
    return any(os.access(f"{folder}/{name}", os.F_OK) for name in names.split())


def _has_like(folder: str, patterns: str) -> bool:
    with suppress(OSError):
        return any(fnmatchcase(n, like) for n in os.listdir(folder) for like in patterns.split())
    return False
