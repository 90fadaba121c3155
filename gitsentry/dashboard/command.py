"""`git sentry dashboard`."""

import json
import secrets

import click

from gitsentry.base import web
from gitsentry.base.errors import NotARepository
from gitsentry.base.plain import plain
from gitsentry.base.text import printable
from gitsentry.dashboard.app import build
from gitsentry.dashboard.export import export
from gitsentry.project import Project


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8585, show_default=True)
@click.option("--allow-host", "hosts", multiple=True, help="Another name that browsers may use.")
@click.option("--export", "file", metavar="FILE", help="Write one read-only HTML file instead.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
def command(host: str, port: int, hosts: tuple[str, ...], file: str | None, as_json: bool) -> None:
    """See what agents did, what it cost, and take it back.

    Serves a page until you press Ctrl-C. The link that it prints holds a token, which is new on
    each run. Port 0 takes any free one. Outside a repository it shows the user-wide store.
    """
    try:
        project = Project.covering()
    except NotARepository:
        project = Project.user_wide()
    if file is not None:
        result = export(project, file)
        if as_json:
            click.echo(json.dumps(plain(result)))
            return
        path = printable(result.path)
        click.echo(f"Wrote {path}. It holds code, prompts and memories: share it with care.")
        for part in result.left_out:
            click.secho(f"  left out: {printable(part)}", dim=True)
        return

    token, listener = secrets.token_urlsafe(32), web.listen(host, port)
    name = web.in_url(host)
    app = build(None if project.is_global else project.repo.root, token, (name, *hosts))
    # A browser sends no fragment, so the token is in no request line.
    url = f"http://{web.EVERY_ADDRESS.get(name, name)}:{listener.getsockname()[1]}/#token={token}"
    if as_json:
        click.echo(json.dumps({"url": url}))
    else:
        click.echo(f"The dashboard is at {click.style(url, fg='cyan')}\nCtrl-C stops it.")
    if name not in web.LOOPBACK:
        click.secho(
            "The connection is not encrypted: beyond this machine, put TLS before it.", err=True
        )
    web.serve(app, listener)
