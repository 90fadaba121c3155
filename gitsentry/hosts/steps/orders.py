"""The orders step."""
