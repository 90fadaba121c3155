"""Memory, routing, continuity, the recorder and sync."""

CASES = []
