"""Installing, checking and removing hooks."""
