"""Replies that are short enough for a model."""

Texts = tuple[str, ...]
MOST_LISTED = 50


def brief(value: object) -> object:
    """Long lists of files would fill the model's context."""
    if isinstance(value, dict):
        return {name: brief(item) for name, item in value.items()}
    if isinstance(value, list) and len(value) > MOST_LISTED:
        return [*value[:MOST_LISTED], f"and {len(value) - MOST_LISTED:,} more"]
    return value
