"""One operation, asked for through each interface in this process."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import httpx2
from click.testing import CliRunner
from mcp import Client

from gitsentry.base.plain import plain
from gitsentry.cli.main import cli as commands
from gitsentry.dashboard import app
from gitsentry.mcp import server


class Way(NamedTuple):
    interface: str
    name: str
    ask: Callable  # (repo) -> JSON
    part: Callable = lambda answer: answer

    def showing(self, part):
        """For an interface that wraps or shortens the result: the part that must be equal."""
        return self._replace(part=part)


class Case(NamedTuple):
    """Each way must give the same answer, in one repository, one after the other.

    `prepare(repo)` runs once, `before_each(repo)` before every way, and `expect(answer)` must
    be true, so that equally empty answers do not pass.
    """

    name: str
    ways: list[Way]
    expect: Callable = bool
    prepare: Callable = lambda repo: None
    before_each: Callable = lambda repo: None


def cli(*args):
    def ask(repo):
        words = _filled(args, repo)
        done = CliRunner().invoke(
            commands, [words[0], "--json", *words[1:]], catch_exceptions=False
        )
        if "No such option" in done.stderr:  # a group: the option belongs to its subcommand
            done = CliRunner().invoke(commands, [*words, "--json"], catch_exceptions=False)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return Way("cli", args[0], ask)


def mcp(tool, /, **arguments):
    async def ask(repo):
        async with Client(server.build(repo.project())) as client:
            result = await client.call_tool(tool, _filled(arguments, repo))
        text = result.content[0].text
        assert not result.is_error, text
        with suppress(ValueError):
            return json.loads(text)
        return text

    return Way("mcp", tool, lambda repo: asyncio.run(ask(repo)))


def dashboard(query, /, **fields):
    async def ask(repo):
        transport = httpx2.ASGITransport(app.build(str(repo.path), "token"))
        async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            reply = await client.post(
                f"/api/{query}",
                json=_filled(fields, repo),
                headers={"Authorization": "Bearer token"},
            )
        assert reply.status_code == 200, reply.text
        return reply.json()

    return Way("dashboard", query, lambda repo: asyncio.run(ask(repo)))


def python(call):
    """`call` takes the repository."""
    return Way("python", "", lambda repo: json.loads(json.dumps(plain(call(repo)))))


def _filled(values, repo):
    """A value that is known only after `prepare` is given as a function of the repository."""
    if isinstance(values, dict):
        return dict(zip(values, _filled(values.values(), repo), strict=True))
    return [value(repo) if callable(value) else value for value in values]
