"""Who changed what: the cause of each change, and the origin of each line."""
