"""The guard step."""
