"""Native libraries that some platforms have no build of. pyproject.toml says which."""

import sysconfig
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from gitsentry.base.errors import SentryError


def lacking(purpose: str, *modules: str) -> str:
    """Why `purpose` cannot be served here; empty if it can. Nothing is imported."""
    for module in modules:
        if not find_spec(module):
            here = f"Python {sysconfig.get_python_version()} on {sysconfig.get_platform()}"
            return f"{purpose} needs {module}, which is not installed for {here}"
    return ""


class _Absent:
    def __init__(self, why: str) -> None:
        self._why = why

    def __getattr__(self, name: str) -> Any:
        raise SentryError(self._why)


def library(purpose: str, module: str) -> Any:
    """The module, or a stand-in whose first use is an error that names the cause."""
    why = lacking(purpose, module)
    return _Absent(why) if why else import_module(module)
