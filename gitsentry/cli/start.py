"""Starting a command, and turning every error into one line and an exit code."""

import io
import os
import sys

from gitsentry.base.errors import SentryError, describe
from gitsentry.cli.output import fail


def run(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        code = _dispatch(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if os.environ.get("GITSENTRY_DEBUG") and not isinstance(error, SentryError):
            raise
        expected = isinstance(error, SentryError | OSError)
        hint = "" if expected else " (a fault in gitsentry; GITSENTRY_DEBUG=1 shows where)"
        return fail(describe(error) + hint, getattr(error, "exit_code", 2))
    return code


def _dispatch(words: list[str]) -> int:
    """The commands that scripts run all day do without click, which is slower to load than they."""
    others = [word for word in words if word != "--json"]
    match words:
        case ["checkpoint"] | ["checkpoint", "--json"]:
            return _save("", as_json=others != words)
        case ["checkpoint", "-m", message, *rest] if rest in ([], ["--json"]):
            return _save(message, as_json=bool(rest))
        case ["scan", *_] if others[1:] == ["--staged"] or all(map(_is_on_disk, others[1:])):
            from gitsentry.cli.findings import scan_plainly

            return scan_plainly(others[1:], as_json=others != words)
        case _:
            from gitsentry.cli.main import run as run_click

            return run_click()


def _save(message: str, as_json: bool) -> int:
    from gitsentry.cli.saving import save

    return save(message, as_json)


def _is_on_disk(word: str) -> bool:
    return not word.startswith("-") and (os.path.isdir(word) or os.path.isfile(word))
