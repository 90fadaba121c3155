from gitsentry.config.general import STANDING_ORDERS
from gitsentry.config.setting import Setting, integer, strings
from gitsentry.config.tables import Table, tables
from gitsentry.project import Project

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


def has_rules(project: Project) -> bool:
    return bool(project.settings.get(RULES)) and project.level >= STANDING_ORDERS
