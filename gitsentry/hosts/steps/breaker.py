"""The breaker step."""
