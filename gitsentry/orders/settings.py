from gitsentry.config.setting import Setting, integer, strings
from gitsentry.config.tables import Table, tables

RULES: Setting[tuple[Table, ...]] = Setting(
    "rules", tables, (), "Declared rules, one [[rules]] table each. See docs/standing-orders.md."
)
SKIP: Setting[tuple[str, ...]] = Setting(
    "orders.skip",
    strings,
    (),
    "Names of declared rules that do not block. Each use is recorded as an override.",
    shared=False,
)
MAX_LINES = Setting(
    "orders.max_lines", integer(1, 100_000), 200, "The line budget of an instruction file."
)
