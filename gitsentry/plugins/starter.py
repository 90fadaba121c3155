"""Making a new plugin package from `templates/plugins/`."""

import re
from pathlib import Path
from string import Template

from gitsentry.base.errors import Refused, SentryError
from gitsentry.base.shipped import shipped
from gitsentry.plugins.run import GROUPS


def create(name: str, kind: str, folder: str = "") -> Path:
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise SentryError(f"a plugin's name is like `slow-tests`, unlike {name!r}")
    root = Path(folder or f"gitsentry-{name}")
    if root.exists() and any(root.iterdir()):
        raise Refused(f"{root} exists and is not empty", "Choose another folder with --dir.")
    module = "gitsentry_" + name.replace("-", "_")
    words = {"name": name, "kind": kind, "module": module, "group": GROUPS[kind]}
    root.mkdir(parents=True, exist_ok=True)
    for template, target in {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{kind}/plugin.py": f"{module}.py",
        f"{kind}/test.py": f"test_{module}.py",
    }.items():
        text = Path(shipped("templates", "plugins", f"{template}.in")).read_text("utf-8")
        (root / target).write_text(Template(text).substitute(words), "utf-8")
    return root
