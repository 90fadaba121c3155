"""Settings of facts and of their delivery."""

from gitsentry.config.setting import Setting, boolean, integer, string

PHASE = Setting(
    "memory.phase",
    string,
    "",
    "The phase that the project is in, such as release; facts can be conditional on it.",
)
SESSIONS = Setting(
    "memory.sessions",
    boolean,
    True,
    "Keep what was asked and answered in agent sessions, and the rules stated there, as memory.",
)
INJECT = Setting(
    "routing.inject",
    boolean,
    True,
    "Hand relevant memories, rules and skills to the agent with a prompt and before an edit.",
)
MAX_TOKENS = Setting(
    "routing.max_tokens", integer(60, 2000), 500, "The most that one injected route may cost."
)
GATE = Setting(
    "routing.gate",
    boolean,
    False,
    "For hosts that cannot inject: refuse an agent's first change once, asking for `route` first.",
)
