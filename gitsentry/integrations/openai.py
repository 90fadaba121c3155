"""Guard for the OpenAI SDK."""

from typing import TypeVar, cast

from gitsentry.integrations.proxy import Proxy
from gitsentry.session.api import Session

Client = TypeVar("Client")


def wrap(client: Client, session: Session) -> Client:
    """`client`, sync or async, with its chat completions and responses made through `session`."""
    return cast(Client, Proxy(client, session, ("chat.completions", "responses")))
