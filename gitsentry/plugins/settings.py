"""Which plugins run."""

from gitsentry.base.units import duration
from gitsentry.config.setting import Setting, strings

ENABLED: Setting[tuple[str, ...]] = Setting(
    "plugins.enabled",
    strings,
    (),
    "The plugins that run, each as KIND:NAME. `git sentry plugin enable` writes it.",
    shared=False,
)
MONITOR_TIMEOUT = Setting(
    "plugins.monitor_timeout",
    duration,
    5.0,
    "How long a monitor may hold up a hook.",
    shared=False,
)
