"""Watching a Python program that calls a model."""
