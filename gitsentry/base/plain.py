"""Results as JSON values, the same through every interface."""

from typing import Any


def plain(value: Any) -> Any:
    """Named tuples become objects, unless they have an `as_json` of their own."""
    if hasattr(value, "as_json"):
        return plain(value.as_json())
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value
