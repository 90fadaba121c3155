"""What secrets look like, as data."""
