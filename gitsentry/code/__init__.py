"""Reading a little of a large file."""
