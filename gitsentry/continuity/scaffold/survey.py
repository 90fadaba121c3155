"""What a repository shows about itself, as the lines of each marked section."""

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line, plural
from gitsentry.config.general import PROTECTED_BRANCHES
from gitsentry.memory.facts import current
from gitsentry.orders import documents
from gitsentry.orders.rule import declared
from gitsentry.project import Project

_LANGUAGES = {
    extension: language
    for language, extensions in {
        "Python": "py",
        "TypeScript": "ts tsx",
        "JavaScript": "js jsx mjs cjs",
        "Go": "go",
        "Rust": "rs",
        "Java": "java",
        "Kotlin": "kt",
        "Swift": "swift",
        "Ruby": "rb",
        "C": "c",
        "C++": "cc cpp hpp",
        "C#": "cs",
        "PHP": "php",
        "Shell": "sh",
        "SQL": "sql",
        "Scala": "scala",
        "Elixir": "ex exs",
        "Dart": "dart",
        "Vue": "vue",
        "Terraform": "tf",
    }.items()
    for extension in extensions.split()
}
# A file at the root -> the commands that it implies.
_COMMANDS = {
    "uv.lock": ["uv sync"],
    "poetry.lock": ["poetry install"],
    "requirements.txt": ["pip install -r requirements.txt"],
    "tox.ini": ["tox"],
    "Cargo.toml": ["cargo build", "cargo test"],
    "go.mod": ["go build ./...", "go test ./..."],
    "pom.xml": ["mvn verify"],
    "gradlew": ["./gradlew check"],
    "Gemfile": ["bundle install"],
    "mix.exs": ["mix test"],
    ".pre-commit-config.yaml": ["pre-commit run --all-files"],
}
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check", "mypy": "mypy"}
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_CI = (".github/workflows/", ".gitlab-ci.yml", ".circleci/", "Jenkinsfile", "azure-pipelines")
MOST = 12


class Survey:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._repo = project.repo

    def section(self, name: str) -> list[str] | None:
        """None for a name that this version does not fill."""
        sections: dict[str, Callable[[], Iterator[str]]] = {
            "about": self._about,
            "layout": self._layout,
            "decisions": self._decisions,
            "todos": self._todos,
            "commands": self._commands,
            "rules": self._rules,
        }
        if name not in sections:
            return None
        # An HTML comment in repository text could end the section early.
        lines = (
            one_line(self._project.redact(line), 240).replace("<!--", "<! --")
            for line in sections[name]()
        )
        return [f"- {line}" for line in lines] or ["None found."]

    @cached_property
    def _files(self) -> list[str]:
        return documents.all_files(self._repo)

    def _text(self, name: str) -> str:
        path = documents.inside(self._repo, name)
        try:
            return disk.read_text(path, 1 << 20) if path else ""
        except SentryError:
            return ""

    def _table(self, name: str, *keys: str) -> dict[str, Any]:
        """A table in a manifest. One that cannot be read shows nothing."""
        try:
            value = (json.loads if name.endswith(".json") else tomllib.loads)(self._text(name))
            for key in keys:
                value = value[key]
        except (ValueError, KeyError, TypeError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

    def _about(self) -> Iterator[str]:
        package = (
            self._table("pyproject.toml", "project")
            or self._table("Cargo.toml", "package")
            or self._table("package.json")
        )
        main = self._repo.common_dir.removesuffix(".git").rstrip(os.sep)
        yield f"Name: {package.get('name') or os.path.basename(main)}"
        paragraphs = (part.strip() for part in self._text("README.md").split("\n\n"))
        opening = next((part for part in paragraphs if part[:1].isalpha()), "")
        if purpose := package.get("description") or opening:
            yield f"Purpose: {purpose}"
        used = Counter(_LANGUAGES.get(path.rpartition(".")[2]) for path in self._files)
        if languages := [name for name, _ in used.most_common() if name][:4]:
            yield f"Languages: {', '.join(languages)}"

    def _layout(self) -> Iterator[str]:
        visible = (path.split("/") for path in self._files if path[0] != "." and "/" in path)
        folders: dict[str, Counter[str]] = {}
        for top, inner, *rest in visible:
            folders.setdefault(top, Counter())[f"{inner}/" if rest else inner] += 1
        for top in sorted(sorted(folders, key=lambda top: -folders[top].total())[:MOST]):
            largest = sorted(name for name, _ in folders[top].most_common(6))
            yield f"`{top}/`: {', '.join(largest)}{', …' * (len(folders[top]) > 6)}"

    def _decisions(self) -> Iterator[str]:
        newest = self._project.catalog.find(kinds=["decision"], order="time", limit=10 * MOST)
        for record in current(self._project, newest)[:MOST]:
            yield f"{record.time[:10]}: {record.signed_text}"

    def _todos(self) -> Iterator[str]:
        marker = r"(#|//|/\*|--|;) *(TODO|FIXME)[:( ]"
        options = ("-z", "-n", "-I", "-E", "--no-color", "--no-column", "--max-count=3")
        found = self._repo.text("grep", *options, marker, "--", ".", ":!*.md", ok=(0, 1))
        hits = re.findall(r"([^\0]+)\0(\d+)\0.*?((?:TODO|FIXME).*)\n?", found)
        for path, line, text in hits[:MOST]:
            yield f"`{path}:{line}` {text}"
        if len(hits) > MOST:
            yield "More: `git grep -nE 'TODO|FIXME'`"

    def _commands(self) -> Iterator[str]:
        present = set(self._files)
        commands = [line for name, lines in _COMMANDS.items() if name in present for line in lines]
        python = next(
            (f"{tool} run " for tool in ("uv", "poetry") if f"{tool}.lock" in present), ""
        )
        tools = {*self._table("pyproject.toml", "tool")}
        if any(os.path.basename(path) in ("pytest.ini", "conftest.py") for path in present):
            tools.add("pytest")
        commands += [python + line for name, line in _PYTHON_TOOLS.items() if name in tools]
        node = next((name for lock, name in _NODE_RUNNERS.items() if lock in present), "npm")
        if "package.json" in present:
            commands.append(f"{node} install")
        commands += [f"{node} run {name}" for name in self._table("package.json", "scripts")][:8]
        for runner, file in (("make", "Makefile"), ("just", "justfile")):
            targets = re.findall(r"(?m)^([a-z][\w-]*):(?!=)", self._text(file))
            commands += [f"{runner} {target}" for target in dict.fromkeys(targets)][:8]
        yield from (f"`{command}`" for command in commands)
        if ci := [f"`{path}`" for path in self._files if path.startswith(_CI)][:5]:
            yield f"CI: {', '.join(ci)}"

    def _rules(self) -> Iterator[str]:
        yield f"Protected branches: {', '.join(self._project.settings.get(PROTECTED_BRANCHES))}"
        rules = declared(self._project)[0]
        for rule in rules[:MOST]:
            yield rule.why or f"Rule {rule.name} in `.gitsentry.toml`"
        if len(rules) > MOST:
            yield f"{plural(len(rules) - MOST, 'more rule')} in `.gitsentry.toml`"
