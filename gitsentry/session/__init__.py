"""The public names for guarding a Python program's sessions. See docs/python.md."""
