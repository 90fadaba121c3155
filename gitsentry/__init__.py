"""Save points, secret blocking and memory for coding agents, from inside git."""

from gitsentry.base.errors import SentryError

TYPE_CHECKING = False  # importing `typing` for this would be felt in every hook
if TYPE_CHECKING:
    from gitsentry.sdk.brain import Brain
    from gitsentry.session.api import CircuitBreakerTripped, Guard

__all__ = ["Brain", "CircuitBreakerTripped", "Guard", "SentryError"]


def __getattr__(name: str) -> object:
    """Every hook imports this module, so the public names load on first use."""
    if name == "Brain":
        from gitsentry.sdk.brain import Brain

        return Brain
    if name in __all__:
        from gitsentry.session import api

        return getattr(api, name)
    raise AttributeError(f"module 'gitsentry' has no attribute {name!r}")
