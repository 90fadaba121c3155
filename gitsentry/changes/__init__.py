"""Who changed what: the cause of each change, and the origin of each line.

A hook only notes between which save points a call ran. The rest is worked out on demand, before a
sync, and before save points are thinned. Each new commit gets `lines` records (docs/format.md),
which blame looks up for the commit that `git blame -w` finds.
"""
