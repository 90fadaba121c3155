"""Results as JSON values, the same through every interface."""

from typing import Any

_SCALARS = frozenset((str, int, float, bool, type(None)))


def plain(value: Any) -> Any:
    """Named tuples become objects, unless they have an `as_json` of their own."""
    if hasattr(value, "as_json"):
        return plain(value.as_json())
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, dict):
        return {name: v if type(v) in _SCALARS else plain(v) for name, v in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value
