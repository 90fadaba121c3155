"""Save points, secret blocking and memory for coding agents, from inside git."""

# Every hook imports this module, so the public names load on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitsentry.base.errors import SentryError as SentryError
    from gitsentry.sdk.brain import Brain as Brain
    from gitsentry.session.api import CircuitBreakerTripped as CircuitBreakerTripped
    from gitsentry.session.api import Guard as Guard

_HOMES = {
    "Brain": "gitsentry.sdk.brain",
    "CircuitBreakerTripped": "gitsentry.session.api",
    "Guard": "gitsentry.session.api",
    "SentryError": "gitsentry.base.errors",
}
__all__ = ["Brain", "CircuitBreakerTripped", "Guard", "SentryError"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gitsentry' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)
