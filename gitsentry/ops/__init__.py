"""One function for each operation, which owns its defaults, redaction and JSON shape."""
