"""For each agent host: where its files are, and what gitsentry adds to them."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.base.shipped import shipped
from gitsentry.hosts import claude, codex, copilot, cursor, gemini
from gitsentry.hosts.setup import jsonc, parts
from gitsentry.hosts.setup.parts import Json, Part
from gitsentry.project.background import LAUNCHER

Scope = Literal["local", "shared", "global"]
PERSONAL_SETTINGS = ".claude/settings.local.json"  # never for committing
TIMEOUT = 600  # seconds: the first save point of a large repository is slow
_SHORTCUT = "${CLAUDE_PROJECT_DIR:-.}/.git/sentry/resident.sh"  # a resident process leaves it
_BROKEN = "gitsentry could not start, so nothing is guarded. Reinstall it and run: git sentry init"


class Place(NamedTuple):
    scope: Scope
    root: str  # of the working tree; empty when global
    tracked: Callable[[str], bool]

    def pick(self, in_project: str, for_user: str) -> str:
        return os.path.normpath(for_user) if self.scope == "global" else in_project

    def server(self, *git_options: str) -> Json:
        """In a project, `git sentry` works from any PATH through the repository's alias."""
        if self.scope == "global":
            return {"command": LAUNCHER[0], "args": [*LAUNCHER[1:], "mcp"]}
        return {"command": "git", "args": [*git_options, "sentry", "mcp"]}


def _folder(default: str, variable: str = "") -> str:
    return os.environ.get(variable) or os.path.expanduser(default)


def _app_folder(name: str) -> str:
    import platformdirs

    return platformdirs.user_config_dir(name, appauthor=False, roaming=True)


def _launcher() -> str:
    return shlex.join(part.replace(os.sep, "/") for part in LAUNCHER)


def _through_resident(words: str, *, in_sh: bool) -> str:
    """Where the host's shell is known to be `sh`, the client runs in it, which saves a start."""
    command, client = f"{_launcher()} {words}", shlex.quote(shipped("hooks", "resident.sh"))
    if sys.platform == "win32":
        return command
    return f"(set -- {command}; . {client})" if in_sh else f"sh {client} {command}"


def hook_command(host: str, origin: str, field: str = "systemMessage") -> str:
    """Always exits 0: hosts read other codes as a refusal. `field` carries our own failure."""
    words = f"hook {host} --from {origin}"
    if sys.platform == "win32" and host not in ("claude", "copilot"):  # no POSIX shell there
        return f"git sentry {words}"
    alarm = f"echo {json.dumps(json.dumps({field: _BROKEN}))}" if field else "true"
    if origin in ("local", "global"):
        command = f"{_through_resident(words, in_sh=host == 'claude')} || {alarm}"
    else:
        command = (
            f"if command -v git-sentry >/dev/null; then git-sentry {words}; "
            f"elif git config alias.sentry >/dev/null; then git sentry {words}; fi"
        )
        if host == "claude":
            command = f'(set -- {words}; f={_SHORTCUT}; [ ! -O "$f" ] || . "$f"; {command})'
        command += f" || {alarm}"
    if host == "claude" and (sys.platform == "win32" or origin == "shared"):
        return _also_for_powershell(command, f"git sentry {words}")
    return command


def _also_for_powershell(posix: str, powershell: str) -> str:
    """On Windows, Copilot CLI runs Claude's hooks in PowerShell 5.1, which cannot parse `||`.

    A POSIX shell exits within the `eval`. PowerShell has no such command, and goes on.
    """
    return f"eval {shlex.quote(f'{posix}; exit')}; {powershell}; exit 0"


def claude_hooks(command: str) -> Json:
    def group(event: str) -> Json:
        timeout = 30 if event == "SessionEnd" else TIMEOUT
        return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}

    return {event: group(event) for event in claude.EVENTS}


def claude_settings(root: str) -> Iterator[tuple[str, Json]]:
    """Each settings file that Claude Code reads for the project, and that can be parsed."""
    managed = {
        "darwin": "/Library/Application Support/ClaudeCode",
        "win32": r"C:\Program Files\ClaudeCode",
    }.get(sys.platform, "/etc/claude-code")
    paths = [os.path.join(root, ".claude", f"settings{n}.json") for n in (".local", "") if root]
    paths.append(os.path.join(_folder("~/.claude", "CLAUDE_CONFIG_DIR"), "settings.json"))
    for path in [*paths, os.path.join(managed, "managed-settings.json")]:
        with suppress(OSError, ValueError, SentryError):
            if isinstance(document := jsonc.loads(disk.read_text(path)), dict):
                yield path, document


def _claude(place: Place) -> Iterator[Part]:
    home = _folder("~/.claude", "CLAUDE_CONFIG_DIR")
    name = "settings.json" if place.scope == "shared" else "settings.local.json"
    settings = place.pick(f".claude/{name}", f"{home}/settings.json")
    command = hook_command("claude", place.scope)
    yield parts.hooks(settings, command, claude_hooks(command))
    if place.scope == "shared":
        # Started in a subfolder, Claude Code reads only this file from the root. Where it reads
        # both, it runs an identical handler once.
        yield parts.hooks(PERSONAL_SETTINGS, command, claude_hooks(command))
    lines = [
        found["statusLine"] for _, found in claude_settings(place.root) if "statusLine" in found
    ]
    if place.scope != "shared":  # there it would replace each teammate's own
        wanted = all(map(parts.is_ours, lines))
        yield parts.statusline(settings, _through_resident("statusline", in_sh=False), wanted)
    private = os.path.join(_folder("~", "CLAUDE_CONFIG_DIR"), ".claude.json")
    server = place.pick(".mcp.json", private)
    keys: tuple[str, ...] = ("mcpServers", "gitsentry")
    if place.scope == "local" and place.tracked(server):
        # What `claude mcp add --scope local` writes.
        server, keys = private, ("projects", place.root.replace(os.sep, "/"), *keys)
    yield parts.json_server((server,), keys, place.server())
    templates = shipped("templates", "commands")
    for name in sorted(os.listdir(templates)) if os.path.isdir(templates) else ():
        path = place.pick(f".claude/commands/sentry/{name}", f"{home}/commands/sentry/{name}")
        yield parts.whole_file("slash command", path, disk.read_text(os.path.join(templates, name)))


def _codex(place: Place) -> Iterator[Part]:
    folder = place.pick(".codex", _folder("~/.codex", "CODEX_HOME"))
    command = hook_command("codex", place.scope)
    group = {"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT}]}
    brief = {"hooks": [{"type": "command", "command": command, "timeout": 3}]}  # Codex's limit
    entries = dict.fromkeys(codex.EVENTS, group) | {"SessionEnd": brief}
    yield parts.hooks(f"{folder}/hooks.json", command, entries)
    yield parts.toml_server(f"{folder}/config.toml", place.server())


def _gemini(place: Place) -> Iterator[Part]:
    name = ".gemini/settings.json"
    path = place.pick(name, f"{_folder('~', 'GEMINI_CLI_HOME')}/{name}")
    command = hook_command("gemini", place.scope)
    handler = {"type": "command", "name": "gitsentry", "command": command}
    group = {"hooks": [handler | {"timeout": TIMEOUT * 1000}]}
    yield parts.hooks(path, command, dict.fromkeys(gemini.EVENTS, group))
    yield parts.json_server((path,), ("mcpServers", "gitsentry"), place.server())


def _cursor(place: Place) -> Iterator[Part]:
    folder = place.pick(".cursor", _folder("~/.cursor"))
    command = hook_command("cursor", place.scope, "additional_context")
    entries = {event: {"command": command, "timeout": TIMEOUT} for event in cursor.EVENTS}
    # There Cursor blocks the call on any JSON that holds no decision.
    entries["preToolUse"]["command"] = hook_command("cursor", place.scope, "")
    yield parts.hooks(f"{folder}/hooks.json", command, entries, {"version": 1})
    server = place.server("-C", "${workspaceFolder}")
    yield parts.json_server((f"{folder}/mcp.json",), ("mcpServers", "gitsentry"), server)


def _copilot_hooks(place: Place) -> Part:
    """Copilot CLI and VS Code read the same file."""
    folder = place.pick(".github", _folder("~/.copilot", "COPILOT_HOME"))
    command = hook_command("copilot", place.scope, "additionalContext")
    handler = {
        "type": "command",
        "bash": command,
        "powershell": f"git sentry hook copilot --from {place.scope}; exit 0",
        "timeoutSec": TIMEOUT,
    }
    entries = dict.fromkeys(copilot.EVENTS, handler)
    return parts.hooks(f"{folder}/hooks/gitsentry.json", command, entries, {"version": 1})


def _copilot(place: Place) -> Iterator[Part]:
    yield _copilot_hooks(place)
    paths: tuple[str, ...] = (".mcp.json", ".github/mcp.json")
    if place.scope == "global":
        paths = (os.path.join(_folder("~/.copilot", "COPILOT_HOME"), "mcp-config.json"),)
    yield parts.json_server(paths, ("mcpServers", "gitsentry"), place.server())


def _vscode(place: Place) -> Iterator[Part]:
    yield _copilot_hooks(place)
    path = place.pick(".vscode/mcp.json", f"{_app_folder('Code')}/User/mcp.json")
    yield parts.json_server((path,), ("servers", "gitsentry"), {"type": "stdio"} | place.server())


def _opencode(place: Place) -> Iterator[Part]:
    folder = place.pick(".opencode", f"{_folder('~/.config', 'XDG_CONFIG_HOME')}/opencode")
    launcher: tuple[str, ...] = ("git", "sentry") if place.scope == "shared" else LAUNCHER
    if place.scope != "shared" and sys.platform != "win32":
        launcher = ("/bin/sh", shipped("hooks", "resident.sh"), *launcher)
    plugin = disk.read_text(shipped("hooks", "opencode.js"))
    plugin = plugin.replace('"@ORIGIN@"', json.dumps(place.scope))
    plugin = plugin.replace('["@LAUNCHER@"]', json.dumps(launcher))
    yield parts.whole_file("plugin", f"{folder}/plugins/gitsentry.js", plugin)
    stems = (
        [f"{folder}/opencode"] if place.scope == "global" else ["opencode", f"{folder}/opencode"]
    )
    paths = tuple(
        stem + (".jsonc" if os.path.exists(os.path.join(place.root, f"{stem}.jsonc")) else ".json")
        for stem in stems
    )
    server = place.server()
    entry = {"type": "local", "command": [server["command"], *server["args"]]}
    yield parts.json_server(paths, ("mcp", "gitsentry"), entry)


def _claude_desktop(place: Place) -> Iterator[Part]:
    """It has no working folder, so each repository gets a server of its own."""
    path = os.path.join(_app_folder("Claude"), "claude_desktop_config.json")
    name, server = "gitsentry", place.server("-C", place.root)
    if place.scope == "global":
        server["args"].append("--global")
    else:
        name += f"-{os.path.basename(place.root)}-{parts.digest(ascii(place.root))[:4]}"
    yield parts.json_server((path,), ("mcpServers", name), server)


def _antigravity(place: Place) -> Iterator[Part]:
    path = place.pick(".agents/mcp_config.json", _folder("~/.gemini/config/mcp_config.json"))
    server = place.server() if place.scope == "shared" else place.server("-C", place.root)
    yield parts.json_server((path,), ("mcpServers", "gitsentry"), server)


class Host(NamedTuple):
    title: str
    parts: Callable[[Place], Iterator[Part]]
    next_step: str = ""  # what the host asks of the person before it runs ours


HOSTS = {
    "claude": Host("Claude Code", _claude),
    "codex": Host("Codex", _codex, "Codex runs the hooks once you trust them with /hooks."),
    "gemini": Host("Gemini CLI", _gemini, "Gemini CLI runs the hooks only in a trusted folder."),
    "cursor": Host("Cursor", _cursor),
    "copilot": Host(
        "Copilot CLI", _copilot, "Copilot CLI runs the hooks only in a trusted folder."
    ),
    "vscode": Host("VS Code", _vscode),
    "opencode": Host("OpenCode", _opencode),
    "claude-desktop": Host("Claude Desktop", _claude_desktop, "Restart Claude Desktop."),
    "antigravity": Host("Antigravity", _antigravity),
}


def every_host() -> list[str]:
    """Claude Desktop's file is outside the project, so it counts only where it is installed."""
    return [n for n in HOSTS if n != "claude-desktop" or os.path.isdir(_app_folder("Claude"))]


def uses_claude(root: str) -> bool:
    import shutil

    signs = [os.path.join(root, name) for name in (".claude", "CLAUDE.md") if root]
    signs.append(_folder("~/.claude", "CLAUDE_CONFIG_DIR"))
    return any(map(os.path.exists, signs)) or bool(
        os.getenv("CLAUDECODE") or shutil.which("claude")
    )
