"""The secrets step."""
