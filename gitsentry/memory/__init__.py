"""Search over the brain, facts over time, and routing."""
