from gitsentry.config.setting import Setting, boolean, integer

ASK_AT = Setting(
    "context.ask_at", integer(1, 100), 60, "Percent of the window at which a handoff is asked for."
)
FULL_AT = Setting(
    "context.full_at",
    integer(1, 100),
    80,
    "Percent at which a handoff is written and a fresh session is recommended.",
)
BLOCK = Setting(
    "context.block", boolean, False, "From context.full_at, refuse tool calls but the handoff."
)
WINDOW = Setting(
    "context.window",
    integer(0, 10**8),
    0,
    "The window in tokens, if it is smaller than the host says or the host does not say.",
)
