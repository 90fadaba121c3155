"""The memory step."""
