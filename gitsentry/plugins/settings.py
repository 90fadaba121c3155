"""Which plugins run."""

from gitsentry.config.setting import Setting, duration, strings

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
