"""A plugin that posts blocks, risks, trips and handoffs to a URL."""

import hmac
import html
import json
import os
from collections.abc import Sequence
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from gitsentry.base.errors import SentryError
from gitsentry.base.text import one_line
from gitsentry.plugins.api import Context, Record, hookimpl

KINDS = "block, override, risk, violation, incident, handoff"
TIMEOUT = 15


@hookimpl
def integration(records: Sequence[Record], context: Context) -> None:
    url = os.environ.get("GITSENTRY_WEBHOOK_URL") or context.options.get("url")
    if not url:
        raise SentryError("it has no URL", "Run `git sentry plugin enable webhook url=https://…`.")
    kinds = context.options.get("kinds", KINDS).lower().replace(",", " ").split()
    if not (chosen := [record for record in records if record.kind in kinds]):
        return
    project = os.path.basename(context.root)
    lines = "\n".join(f"{project}: {r.kind}: {one_line(r.text, 300)}" for r in chosen)
    # Chat services show `text`, and would act on <!channel> or <link> in it.
    message = {"text": html.escape(lines, quote=False), "project": project}
    body = json.dumps(message | {"records": [record.as_json() for record in chosen]}).encode()
    headers = {"Content-Type": "application/json", "User-Agent": "gitsentry"}
    if key := os.environ.get("GITSENTRY_WEBHOOK_SECRET"):
        digest = hmac.digest(key.encode(), body, "sha256").hex()
        headers["X-Gitsentry-Signature"] = f"sha256={digest}"
    _post(url, body, headers)


def _post(url: str, body: bytes, headers: dict[str, str]) -> None:
    """Follows no redirect, and never repeats the URL: its path is often the credential."""
    parts = urlsplit(url)
    local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
    if not parts.hostname or (parts.scheme != "https" and not local):
        raise SentryError("its URL must start with https://, unless it is on this machine")
    connect = HTTPConnection if local else HTTPSConnection
    connection = connect(parts.hostname, parts.port, timeout=TIMEOUT)
    try:
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        connection.request("POST", target, body, headers)
        status = connection.getresponse().status
    except (OSError, HTTPException) as error:
        raise SentryError(f"{parts.hostname} cannot be reached ({type(error).__name__})") from None
    finally:
        connection.close()
    if not 200 <= status < 300:
        raise SentryError(f"{parts.hostname} answered {status}")
