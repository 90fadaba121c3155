"""The commands that install a source again into the environment that is running."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from typing import Any

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.git.process import clean_environment
from gitsentry.ops.update.source import NAME, Source
from gitsentry.project.background import PYTHON


def install(source: Source) -> None:
    """The source is always named by its address: an index would find an unrelated package."""
    for command in _commands(source):
        done = subprocess.run(
            command,
            cwd=sys.prefix,
            env=clean_environment() | _uv_tool_folders(),
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
        )
        if done.returncode:
            raise SentryError(f"the installer failed on {source.link}", "Its message is above.")


def _commands(source: Source) -> list[list[str]]:
    uv, extras = shutil.which("uv"), _pipx_extras()
    wanted = [f"{NAME}{extras} @ {source.link}" if extras else source.link]
    if source.kind == "editable":
        wanted = ["--editable", source.path + extras]
    if uv and _uv_tool_knows_the_source():  # it keeps the extras and options of the first install
        return [[uv, "tool", "upgrade", "--reinstall-package", NAME, NAME]]
    if find_spec("pip"):
        # pip keeps what it has if the version's number is the same, so the second run forces it.
        pip = [*PYTHON, "-m", "pip", "install", "--quiet"]
        return [[*pip, *wanted], [*pip, "--force-reinstall", "--no-deps", *wanted]]
    if uv:
        into = ["--python", sys.executable, "--reinstall-package", NAME, "--upgrade-package", NAME]
        return [[uv, "pip", "install", *into, *wanted]]
    raise SentryError(f"{sys.prefix} has no pip, and uv is not on the PATH", "Add one of them.")


def _uv_receipt() -> dict[str, Any]:
    receipt = tomllib.loads(disk.read_bytes(os.path.join(sys.prefix, "uv-receipt.toml")).decode())
    return dict(receipt.get("tool", {}))


def _uv_tool_folders() -> dict[str, str]:
    """Those of the first install. Left to itself, uv would move the program to its default one."""
    folders = {"UV_TOOL_DIR": os.path.dirname(sys.prefix)}
    for program in _uv_receipt().get("entrypoints", ()):
        folders["UV_TOOL_BIN_DIR"] = os.path.dirname(program["install-path"])
    return folders


def _uv_tool_knows_the_source() -> bool:
    tool, *_ = _uv_receipt().get("requirements") or [{}]
    addresses = {"git", "directory", "editable", "path", "url"}
    return tool.get("name") == NAME and not addresses.isdisjoint(tool)


def _pipx_extras() -> str:
    record = json.loads(disk.read_bytes(os.path.join(sys.prefix, "pipx_metadata.json")) or "{}")
    main = record.get("main_package", {})
    extras = re.search(r"\[[\w, -]+\](?= *@|$)", main.get("package_or_url") or "")
    return extras[0] if extras and main.get("package") == NAME else ""
