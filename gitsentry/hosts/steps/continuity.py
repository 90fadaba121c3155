"""The continuity step."""
