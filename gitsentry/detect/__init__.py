"""From bytes to the secrets in them, and redaction."""
