"""Showing how far a long job has got."""

import sys

import click


def show_progress(done: int, total: int, doing: str = "Embedding") -> None:
    """On a terminal, one line that is rewritten, and cleared at the end."""
    if sys.stderr.isatty():
        line = f"{doing}: {done:,} of {total:,}" if done < total else ""
        click.echo(f"\r{line:<50}\r", err=True, nl=False)
