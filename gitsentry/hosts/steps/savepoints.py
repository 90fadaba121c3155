"""The savepoints step."""
