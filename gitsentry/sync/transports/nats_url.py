"""URLs of NATS servers, which are read without loading the client."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from gitsentry.base.errors import SentryError

_FORM = re.compile(
    r"(?P<scheme>nats|tls)://(?:(?P<user>[^\s:/]*)(?::(?P<password>\S*))?@)?"
    r"(?P<host>[\w.-]+|\[[0-9a-f:]+\])(?::(?P<port>\d{1,5}))?(?:/(?P<name>[\w-]{1,64}))?/?",
    re.IGNORECASE | re.ASCII,
)


class Place(NamedTuple):
    server: str  # without credentials
    name: str
    user: str  # a token, if there is no password
    password: str


def is_nats(url: str) -> bool:
    return url.lower().startswith(("nats://", "tls://"))


def parse(url: str) -> Place:
    if not (found := _FORM.fullmatch(url)) or int(found["port"] or 0) > 65535:
        raise SentryError(
            "the URL is not of the form nats://[USER:PASSWORD@]HOST[:PORT][/NAME]",
            "NAME has up to 64 letters, digits, - and _. Write a space in a password as %20.",
        )
    server = f"{found['scheme'].lower()}://{found['host']}:{found['port'] or 4222}"
    user, password = (unquote(found[part] or "") for part in ("user", "password"))
    return Place(server, found["name"] or "brain", user, password)
