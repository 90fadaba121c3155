"""The kinds of thing that gitsentry adds to a host's files, as pure changes of text."""

import os
import re
from collections.abc import Callable
from hashlib import sha256
from typing import Any, NamedTuple

from gitsentry.hosts.setup import jsonc

Json = dict[str, Any]
_OUR_COMMAND = re.compile(r"\bgit[ -]?sentry (hook \w|statusline\b)")


class Part(NamedTuple):
    """`add` and `remove` raise ValueError for a file that they cannot understand."""

    what: str
    paths: tuple[str, ...]  # the first that may be changed is used
    add: Callable[[str], str]
    remove: Callable[[str], str]
    command: str = ""  # what the host runs for a hook


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def alike(a: str, b: str) -> int:
    """How many characters both start with."""
    return len(os.path.commonprefix([a, b]))  # noqa: RUF071 (these are not paths)


def is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and any(
        _OUR_COMMAND.search(str(handler.get(key))) for key in ("command", "bash")
    )


def _on_json(change: Callable[[Json], object]) -> Callable[[str], str]:
    def apply(text: str) -> str:
        document = jsonc.loads(text)
        if not isinstance(document, dict):
            raise ValueError("it does not hold a JSON object")
        change(document)
        return text if document == jsonc.loads(text) else jsonc.update(text, document)

    return apply


def _child(parent: Any, key: str, kind: type) -> Any:
    if not isinstance(child := parent.setdefault(key, kind()), kind):
        raise ValueError(f'"{key}" is not {"a list" if kind is list else "an object"}')
    return child


def _without_ours(entries: list[Any]) -> list[Any]:
    """An entry is a handler, or a group of them that goes when its last handler does."""
    left = []
    for entry in entries:
        handlers = entry.get("hooks") if isinstance(entry, dict) else None
        if isinstance(handlers, list) and any(map(is_ours, handlers)):
            if theirs := _without_ours(handlers):
                left.append(entry | {"hooks": theirs})
        elif not is_ours(entry):
            left.append(entry)
    return left


def _drop_hooks(document: Json, keep: Json) -> None:
    if not isinstance(hooks := document.get("hooks"), dict) or not hooks:
        return
    for event, entries in list(hooks.items()):
        if isinstance(entries, list) and (left := _without_ours(entries)) != entries:
            if event in keep and [e for e in entries if e not in left] == [keep[event]]:
                continue
            hooks[event] = left
            if not left and event not in keep:
                del hooks[event]
    if not hooks and not keep:
        del document["hooks"]


def hooks(path: str, command: str, entries: Json, header: Json | None = None) -> Part:
    """`entries` holds our one entry for each event; `header`, what the file needs beside them."""

    def add(document: Json) -> None:
        document |= (header or {}) | document
        _drop_hooks(document, keep=entries)
        for event, entry in entries.items():
            if entry not in (listed := _child(_child(document, "hooks", dict), event, list)):
                listed.append(entry)

    def remove(document: Json) -> None:
        _drop_hooks(document, keep={})
        if document == header:
            document.clear()

    return Part("hooks", (path,), _on_json(add), _on_json(remove), command)


def _merged(existing: object, server: Json) -> Json:
    """The user's additions, such as `env`, stay."""
    return {**existing, **server} if isinstance(existing, dict) else server


def json_server(paths: tuple[str, ...], keys: tuple[str, ...], server: Json) -> Part:
    def add(document: Json) -> None:
        for key in keys[:-1]:
            document = _child(document, key, dict)
        document[keys[-1]] = _merged(document.get(keys[-1]), server)

    def remove(document: Json, keys: tuple[str, ...] = keys) -> None:
        child = document.get(keys[0])
        if keys[1:] and isinstance(child, dict) and keys[1] in child:
            remove(child, keys[1:])
            if not child:
                del document[keys[0]]
        elif not keys[1:]:
            document.pop(keys[0], None)

    return Part("MCP server", paths, _on_json(add), _on_json(remove))


def toml_server(path: str, server: Json) -> Part:
    import tomlkit

    def parse(text: str) -> Any:
        try:
            return tomlkit.parse(text.removeprefix("\ufeff"))
        except (tomlkit.exceptions.TOMLKitError, RecursionError) as error:
            raise ValueError(str(error)) from None

    def dump(text: str, document: Any) -> str:
        return ("\ufeff" if text.startswith("\ufeff") else "") + tomlkit.dumps(document)

    def add(text: str) -> str:
        document = parse(text)
        document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
        servers = _child(document, "mcp_servers", dict)
        if "gitsentry" not in servers:
            servers["gitsentry"] = server
        for key, value in server.items():
            if _child(servers, "gitsentry", dict).get(key) != value:
                servers["gitsentry"][key] = value
        return dump(text, document)

    def remove(text: str) -> str:
        document = parse(text)
        if (
            not isinstance(servers := document.get("mcp_servers"), dict)
            or "gitsentry" not in servers
        ):
            return text
        # tomlkit counts comments below a table as part of it.
        remarks = re.findall(r"(?m)^[ \t]*#.*\n?", servers["gitsentry"].as_string())
        del servers["gitsentry"]
        left = dump(text, document)
        at = left.rfind("\n", 0, alike(text, left)) + 1
        return left[:at] + "".join(remarks) + left[at:]

    return Part("MCP server", (path,), add, remove)


def statusline(path: str, command: str, wanted: bool) -> Part:
    def remove(document: Json) -> None:
        if is_ours(document.get("statusLine")):
            del document["statusLine"]

    def add(document: Json) -> None:
        if not wanted:
            remove(document)
        elif "statusLine" not in document or is_ours(document["statusLine"]):
            line = {"type": "command", "command": command}
            document["statusLine"] = _merged(document.get("statusLine"), line)

    return Part("status line", (path,), _on_json(add), _on_json(remove))


def whole_file(what: str, path: str, content: str) -> Part:
    """A file of ours, which is the user's once its closing checksum no longer matches."""
    form = "<!-- gitsentry {} -->\n" if path.endswith(".md") else "// gitsentry {}\n"

    def signed(body: str) -> str:
        return body + form.format(digest(body)[:12])

    def untouched(text: str) -> bool:
        text = text.replace("\r\n", "\n")
        return not text or text == signed(text[: -len(form.format("0" * 12))])

    def add(text: str) -> str:
        current = text.replace("\r\n", "\n") == signed(content)
        return signed(content) if untouched(text) and not current else text

    return Part(what, (path,), add, lambda text: "" if untouched(text) else text)
