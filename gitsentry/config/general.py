"""Settings that belong to no single feature."""

from gitsentry.config.setting import Setting, boolean, integer, strings

SAVE_POINTS, CONTEXT_HEALTH, STANDING_ORDERS, SMALL_BETS, EVERYTHING = 1, 2, 3, 4, 5

LEVEL = Setting(
    "level",
    integer(1, 5),
    EVERYTHING,
    "What is on: 1 save points, 2 context health, 3 standing orders and directives, "
    "4 small bets, 5 everything. Secrets are blocked at every level.",
)
PROTECTED_BRANCHES: Setting[tuple[str, ...]] = Setting(
    "protected_branches",
    strings,
    ("main", "master", "trunk", "production", "release/*"),
    "Branches (globs) on which risky work counts for more.",
)
SHARE_SESSIONS = Setting(
    "team.share_sessions",
    boolean,
    False,
    "Let the team read your prompts, commands, agents' replies and automatic handoffs.",
    shared=False,
)
AUTO_MAINTAIN = Setting(
    "maintenance.auto",
    boolean,
    True,
    "Fold the journal and thin old save points in the background.",
    shared=False,
)
WATCH_DELETIONS = Setting(
    "hooks.deletions",
    boolean,
    False,
    "Also save the tip when a person or a script deletes a branch or the stash. Git then starts "
    "a shell for every change of a ref, which makes a rebase several times slower.",
    shared=False,
)
