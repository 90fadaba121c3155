import click

from gitsentry.cli.options import json_option, open_covering
from gitsentry.cli.output import print_json, say


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8585, show_default=True)
@click.option("--export", "file", metavar="FILE", help="Write one read-only HTML file instead.")
@json_option
def command(port: int, file: str | None, as_json: bool) -> None:
    """See what agents did, what it cost, and take it back.

    Serves a page on 127.0.0.1 until you press Ctrl-C. The link that it prints holds a token,
    which is new on each run. Port 0 takes any free one.
    """
    project = open_covering()
    if file is not None:
        from gitsentry.dashboard.export import export

        result = export(project, file)
        if as_json:
            print_json(result)
            return
        say(f"Wrote {result.path}. It holds code, prompts and memories: share it with care.")
        for part in result.left_out:
            say((f"  left out: {part}", "dim"))
        return

    import secrets
    import sys

    from gitsentry.base import web
    from gitsentry.dashboard.app import build

    token, listener = secrets.token_urlsafe(32), web.listen("127.0.0.1", port)
    app = build(project.repo.root, token)
    # A browser sends no fragment, so the token is in no request line.
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/#token={token}"
    if as_json:
        print_json({"url": url})
    else:
        say("The dashboard is at ", (url, "cyan"), "\nCtrl-C stops it.")
    sys.stdout.flush()
    web.serve(app, listener)
