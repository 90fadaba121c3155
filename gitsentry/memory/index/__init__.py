"""The searchable copy of the brain."""
