"""The commands by topic, in the order of `-h`, the man page and the reference."""

_TOPICS = {
    "Set-up": "init status doctor config dashboard uninstall",
    "Save points": "undo redo checkpoint checkpoints diff restore lost watch drop",
    "Secrets": "scan allow audit",
    "Risk and rules": "risk approve rules eval",
    "Memory": "remember recall show import export forget erase gc digest promote",
    "Routing and search": "route briefing skills peek model reindex team",
    "Continuity": "handoff wake context scaffold tick thought attempt touch counters",
    "Sessions and cost": "sessions replay stats resume",
    "The brain": "sync log verify brain git maintain",
    "Integration": "hook mcp statusline plugin completion manual",
}
TOPICS = {title: names.split() for title, names in _TOPICS.items()}
