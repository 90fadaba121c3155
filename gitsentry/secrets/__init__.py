"""Blocking secrets: in files, commits, pushes and an agent's edits."""
