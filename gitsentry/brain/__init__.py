"""Records, and the journal and orphan branch that keep them. See docs/format.md."""
