"""Settings of the git hooks."""

from gitsentry.config.setting import Setting, boolean

WATCH_DELETIONS = Setting(
    "hooks.deletions",
    boolean,
    False,
    "Also save the tip when a person or a script deletes a branch or the stash. Git then starts "
    "a shell for every change of a ref, which makes a rebase several times slower.",
    shared=False,
)
