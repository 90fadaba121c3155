"""Finding the `settings`, `health` and `maintenance` modules that features provide."""

import os
from collections.abc import Iterator
from glob import glob
from importlib import import_module
from types import ModuleType


def modules_named(name: str) -> Iterator[ModuleType]:
    root = os.path.dirname(__file__)
    for path in sorted(glob(f"**/{name}.py", root_dir=root, recursive=True)):
        parts = path.removesuffix(".py").split(os.sep)
        if len(parts) > 1 and parts[0] not in ("_shipped", "cli", "config"):
            yield import_module(".".join(["gitsentry", *parts]))
