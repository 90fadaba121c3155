"""Upgrading gitsentry itself."""
