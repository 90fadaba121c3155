"""The code map: symbols, references and history, and the way from a task to its files.

The index is keyed by blob id, so branches and worktrees share it. It holds the names of symbols and
modules, and only hashes of other words. Code is not embedded: that slowed each query and changed
the results very little.
"""
