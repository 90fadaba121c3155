"""What Claude Code leaves out of its hook payloads: its process, and when it will compact."""

import json
import os
import re
import subprocess
import sys

from gitsentry.base import disk


def describe(project_dir: str) -> dict[str, int]:
    """`pid`, `compacts_at` in tokens and `compacts_at_percent`; 0 where unknown."""
    pid = _count(os.environ.get("CLAUDE_PID"))
    limit = (
        _count(os.environ.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
        or _from_command_line(pid)
        or _from_settings(project_dir)
    )
    percent = _count(os.environ.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))
    return {"pid": pid, "compacts_at": limit, "compacts_at_percent": min(percent, 100)}


def memory_file(transcript: str) -> str:
    """Its built-in memory, of which it loads only the first 200 lines."""
    return os.path.join(os.path.dirname(transcript), "memory", "MEMORY.md")


def _count(value: object) -> int:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([km]?)", str(value).strip().lower())
    return int(float(found[1]) * {"": 1, "k": 10**3, "m": 10**6}[found[2]]) if found else 0


def _from_command_line(pid: int) -> int:
    if not pid or sys.platform == "win32":
        return 0
    if sys.platform == "linux":
        line = disk.read_bytes(f"/proc/{pid}/cmdline")
    else:
        line = subprocess.run(
            ["/bin/ps", "-wwo", "args=", "-p", str(pid)], capture_output=True
        ).stdout
    found = re.search(rb"--autocompact[\0 =]([\w.]+)", line)
    count = _count(found[1].decode()) if found else 0
    return count * 1000 if count <= 1000 else count  # it reads 200 as 200k


def _from_settings(project_dir: str) -> int:
    user = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    own = os.path.join(project_dir, ".claude")
    for path in (f"{own}/settings.local.json", f"{own}/settings.json", f"{user}/settings.json"):
        try:
            if os.path.isfile(path) and (
                limit := _count(json.loads(disk.read_bytes(path))["autoCompactWindow"])
            ):
                return limit
        except (ValueError, KeyError, TypeError, OSError, RecursionError):
            continue
    return 0
