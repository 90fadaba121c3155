"""Encrypted sync of the brain between machines, through storage that is not trusted."""
