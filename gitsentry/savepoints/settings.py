"""Settings of save points."""

from gitsentry.base.units import duration, size
from gitsentry.config.setting import Setting, integer

MAX_FILE_SIZE = Setting(
    "savepoints.max_file_size",
    size,
    100 << 20,
    "Larger files are left out of save points, and named as not covered.",
)
MAX_NEW_SIZE = Setting(
    "savepoints.max_new_size",
    size,
    2 << 30,
    "New content that one save point takes in. Past it, the largest files are left out and named.",
)
MAX_IGNORED_SIZE = Setting(
    "savepoints.max_ignored_size",
    size,
    500 << 20,
    "Ignored files that a save point holds. Past it, the costliest are left out and named.",
)
MAX_IGNORED_FILES = Setting(
    "savepoints.max_ignored_files",
    integer(),
    10_000,
    "How many ignored files a save point holds.",
)
MAX_DISK = Setting(
    "savepoints.max_disk",
    size,
    2 << 30,
    "Disk for older, unnamed save points. Past it, old versions of large files go first.",
    shared=False,
)
KEEP_ALL = Setting(
    "savepoints.keep_all",
    duration,
    2 * 86400.0,
    "Every save point this young is kept. Older ones thin to one an hour, then one a day.",
    shared=False,
)
KEEP_DAILY = Setting(
    "savepoints.keep_daily",
    duration,
    90 * 86400.0,
    "How long one save point a day is kept.",
    shared=False,
)
INTERVAL = Setting(
    "savepoints.interval",
    duration,
    1800.0,
    "Save at least this often while an agent is active.",
)
