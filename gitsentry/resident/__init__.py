"""The process that stays, one for each repository, so that a hook need not start Python."""
