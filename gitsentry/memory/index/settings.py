"""How search behaves."""

from gitsentry.config.setting import Setting, boolean, integer

EMBED_LIMIT = Setting(
    "recall.embed_limit",
    integer(),
    20_000,
    "A search first embeds the records that have no vector, if there are at most this many. "
    "More are left to the background, and found by keyword meanwhile.",
    shared=False,
)
INCLUDE_GLOBAL = Setting(
    "recall.global", boolean, True, "Search the user-wide brain along with the repository's."
)
