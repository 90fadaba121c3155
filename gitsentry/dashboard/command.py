"""`git sentry dashboard`."""

import json
import secrets

import click

from gitsentry.base import web
from gitsentry.base.plain import plain
from gitsentry.base.text import printable
from gitsentry.dashboard.app import build
from gitsentry.dashboard.export import export
from gitsentry.project import Project


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8585, show_default=True)
@click.option("--export", "file", metavar="FILE", help="Write one read-only HTML file instead.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
def command(port: int, file: str | None, as_json: bool) -> None:
    """See what agents did, what it cost, and take it back.

    Serves a page on 127.0.0.1 until you press Ctrl-C. The link that it prints holds a token,
    which is new on each run. Port 0 takes any free one.
    """
    project = Project.covering()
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

    token, listener = secrets.token_urlsafe(32), web.listen("127.0.0.1", port)
    app = build(project.repo.root, token)
    # A browser sends no fragment, so the token is in no request line.
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/#token={token}"
    if as_json:
        click.echo(json.dumps({"url": url}))
    else:
        click.echo(f"The dashboard is at {click.style(url, fg='cyan')}\nCtrl-C stops it.")
    web.serve(app, listener)
