"""The guard's settings."""

from gitsentry.base.units import duration
from gitsentry.config.setting import Setting, choice, integer, strings
from gitsentry.config.settings import canonical

Lists = Setting[tuple[str, ...]]

THRESHOLD = Setting(
    "risk.threshold", integer(1, 11), 8, "The score from which a safety branch is pinned; 11 never."
)
ACTION = Setting(
    "risk.action",
    choice("pin", "switch"),
    "pin",
    "With `switch`, risky work on a protected branch also moves to a new branch.",
)
BRANCH_LIFETIME = Setting(
    "risk.branch_lifetime", duration, 14 * 86400.0, "How long a safety branch is kept."
)
DESTRUCTIVE: Lists = Setting(
    "risk.destructive", strings, (), "More commands to ask about, such as `make deploy-prod`."
)
HARMLESS: Lists = Setting(
    "risk.harmless",
    strings,
    (),
    "Commands never to ask about, such as `docker rm`. They still get a save point.",
    shared=False,
)
MAX_FILES = Setting("bets.max_files", integer(1), 20, "Changed files that a small bet may reach.")
MAX_LINES = Setting("bets.max_lines", integer(1), 800, "Changed lines that a small bet may reach.")


def _lists(kind: str, what: str) -> tuple[Lists, Lists]:
    return (
        Setting(f"permissions.{kind}.allow", strings, (), f"If set, the only {what}."),
        Setting(f"permissions.{kind}.deny", strings, (), f"Never among the {what}."),
    )


READ_ALLOW, READ_DENY = _lists("read", "files that an agent may read")
WRITE_ALLOW, WRITE_DENY = _lists("write", "files that an agent may write or delete")
COMMANDS_ALLOW, COMMANDS_DENY = _lists("commands", "commands that an agent may run")
TOOLS_ALLOW, TOOLS_DENY = _lists("tools", "tools that an agent may call")
PERMISSIONS = {
    "read": (READ_ALLOW, READ_DENY),
    "write": (WRITE_ALLOW, WRITE_DENY),
    "commands": (COMMANDS_ALLOW, COMMANDS_DENY),
    "tools": (TOOLS_ALLOW, TOOLS_DENY),
}


def _agents(value: object) -> dict[str, dict[str, dict[str, tuple[str, ...]]]]:
    import json

    expected = 'a table such as {"reviewer": {"write": {"deny": ["*"]}}}'
    try:
        table = json.loads(value) if isinstance(value, str) else value
        if not isinstance(table, dict):
            raise ValueError(expected)
        agents = {
            agent.lower(): {
                canonical(kind): {canonical(side): strings(items) for side, items in lists.items()}
                for kind, lists in kinds.items()
            }
            for agent, kinds in table.items()
        }
    except (AttributeError, ValueError):
        raise ValueError(expected) from None
    for kinds in agents.values():
        if set(kinds) - set(PERMISSIONS) or any(set(s) - {"allow", "deny"} for s in kinds.values()):
            raise ValueError(f"{expected}, with read, write, commands or tools, and allow or deny")
    return agents


AGENTS: Setting[dict[str, dict[str, dict[str, tuple[str, ...]]]]] = Setting(
    "permissions.agents", _agents, {}, "More lists for one host, subagent type or named agent."
)
