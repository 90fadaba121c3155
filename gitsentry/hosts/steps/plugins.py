"""The plugins step."""
