"""`git sentry mcp`."""

import os
import secrets

import click

from gitsentry.base import disk, web
from gitsentry.base.errors import NotARepository, SentryError
from gitsentry.mcp.server import build, over_http
from gitsentry.project import Project

_SHORTEST_TOKEN = 16


@click.command()
@click.option("--http", is_flag=True, help="Serve Streamable HTTP at /mcp, not stdio.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8586, show_default=True)
@click.option("--allow-host", "hosts", multiple=True, help="Another name that clients may use.")
@click.option("--allow-origin", "origins", multiple=True, help="A web origin that may call.")
@click.option(
    "--global", "user_wide", is_flag=True, help="Use the user-wide brain, not this repository's."
)
def command(
    http: bool,
    host: str,
    port: int,
    hosts: tuple[str, ...],
    origins: tuple[str, ...],
    user_wide: bool,
) -> None:
    """Run the MCP server.

    Over HTTP every request needs the bearer token in GITSENTRY_MCP_TOKEN, or else the one that
    is made on first use. Outside a repository, the memory tools use the user-wide brain.
    """
    try:
        project = Project.user_wide() if user_wide else Project.covering()
    except NotARepository:
        project = Project.user_wide()
    server = build(project)
    if not http:
        server.run()
        return
    source = "GITSENTRY_MCP_TOKEN"
    if not (token := os.environ.get(source, "").strip()):
        source = project.path("mcp-token")
        if not os.path.exists(source):
            disk.write_atomic(source, secrets.token_urlsafe(32).encode())
        token = disk.read_text(source).strip()
    if len(token) < _SHORTEST_TOKEN:
        raise SentryError(f"the token in {source} is shorter than {_SHORTEST_TOKEN} characters")
    listener = web.listen(host, port)
    name = web.in_url(host)
    address = f"http://{name}:{listener.getsockname()[1]}/mcp"
    click.echo(f"Serving {address} with the bearer token in {source}", err=True)
    web.serve(over_http(server, token, (name, *hosts), origins), listener)
