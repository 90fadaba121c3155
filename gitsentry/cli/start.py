"""Starting a command, and turning every error into one line and an exit code."""

import io
import os
import sys

import click

from gitsentry.base.errors import SentryError, describe
from gitsentry.cli.main import cli
from gitsentry.cli.output import fail


def run() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        code = _invoke()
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


def _invoke() -> int:
    try:
        code = cli.main(
            prog_name="git sentry", complete_var="_GIT_SENTRY_COMPLETE", standalone_mode=False
        )
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        problem = error.format_message()
        if context:
            stop = "" if problem.endswith((".", "?", "?)")) else "."
            problem += f"{stop} See `{context.command_path} -h`."
        return fail(problem, 2)
    except click.Abort:
        return 130
    return code if isinstance(code, int) else 0
