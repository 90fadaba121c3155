from gitsentry.base.units import duration
from gitsentry.config.setting import Setting, integer, strings
from gitsentry.config.tables import Table, tables

MAX_TOKENS = Setting(
    "wake.max_tokens", integer(150, 2500), 500, "About how long the list at session start may be."
)
STEP_BACK_AFTER = Setting(
    "wake.step_back_after", integer(1), 10, "Ticks after which it is time to step back and think."
)
ATTEMPTS = Setting("wake.attempts", integer(1), 3, "The retry budget of a task that names none.")
COLD_AFTER = Setting(
    "wake.cold_after", duration, 3 * 86400.0, "An open loop is cold when untouched for this long."
)
NOTES: Setting[tuple[str, ...]] = Setting(
    "wake.notes",
    strings,
    (
        *("MEMORY.md", "NOTES.md", "CONTEXT.md", "PLANNING.md", "TASKS.md", "WORKFLOW.md"),
        *("memory/*.md", ".claude/memory/*.md"),
    ),
    "Memory and notes files that have a line budget (`*` does not cross folders).",
)
NOTE_LINES = Setting("wake.note_lines", integer(1), 200, "The line budget of each of those files.")
DATA_CHECKS: Setting[tuple[Table, ...]] = Setting(
    "data_checks",
    tables,
    (),
    "Checks on CSV and JSONL files, one [[data_checks]] table each. See docs/continuity.md.",
)
