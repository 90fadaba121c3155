"""What a tool call does, from the names that hosts give to tools and their arguments."""

import os
from typing import Any

from gitsentry.base.events import Edit, Tool
from gitsentry.base.paths import native

Json = dict[str, Any]

_SHELLS = {
    *("bash", "monitor", "powershell", "shell", "shell_command", "exec_command"),
    *("run_shell_command", "run_in_terminal", "send_to_terminal"),
}
_WRITERS = {"write", "write_file", "create", "create_file"}
_EDITORS = {
    *("edit", "multiedit", "notebookedit", "replace", "strreplace", "str_replace_editor"),
    *("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"),
    *("edit_notebook_file", "editnotebook", "apply_patch", "applypatch", "patch"),
}
_READERS = {
    *("read", "glob", "grep", "lsp", "webfetch", "websearch", "toolsearch", "askuserquestion"),
    *("todowrite", "taskcreate", "taskupdate", "taskget", "tasklist", "taskoutput"),
    *("enterplanmode", "exitplanmode", "listmcpresourcestool", "readmcpresourcetool"),
    *("read_file", "read_many_files", "view", "view_image", "list", "list_dir", "list_directory"),
    *("rg", "grep_search", "file_search", "semantic_search", "get_errors", "readlints"),
    *("web_fetch", "web_search", "google_web_search", "fetch_webpage", "ask_user", "question"),
    *("update_plan", "update_todo", "write_todos", "todoread", "manage_todo_list", "update_topic"),
}
_PATH = ("file_path", "filePath", "notebook_path", "path", "dir_path")
_CONTENT = ("content", "contents", "file_text")
_NEW = ("new_string", "newString", "new_str", "new_source", "newCode", "code", *_CONTENT)
_OLD = ("old_string", "oldString", "old_str")
_PATCH = ("command", "input", "patch", "patchText")


def _text(given: Json, names: tuple[str, ...]) -> str:
    return next((given[name] for name in names if isinstance(given.get(name), str)), "")


def _absolute(cwd: str, named: str) -> str:
    return os.path.join(cwd, native(os.path.expanduser(named))) if named else ""


def shell_folder(arguments: object, cwd: str) -> str:
    """Where a shell call runs, since some hosts let the call name a folder of its own."""
    if not isinstance(arguments, dict) or not _text(arguments, ("command", "cmd")):
        return cwd
    named = _text(arguments, ("workdir", "dir_path", "working_directory", "cwd"))
    return os.path.normpath(_absolute(cwd, named)) if named else cwd


def translate(name: str, arguments: object, cwd: str, *, powershell: bool = False) -> Tool:
    """`powershell` says that the host's shell is PowerShell, whatever the tool is called."""
    arguments = arguments or {}
    given: Json = arguments if isinstance(arguments, dict) else {"input": arguments}
    tool, kind = Tool("other", name, input=given), name.lower()
    path = _absolute(cwd, _text(given, _PATH))
    if kind in _SHELLS and (command := _text(given, ("command", "cmd"))):
        tool = tool._replace(kind="shell", command=command)
        return tool._replace(dialect="powershell") if powershell or kind == "powershell" else tool
    if kind in _READERS:
        listed = [
            _absolute(cwd, p) for p in given.get("include") or () if kind == "read_many_files"
        ]
        return tool._replace(kind="read", reads=tuple(filter(None, (path, *listed))))
    edits = []
    if kind in _WRITERS:
        edits = [Edit(path, _text(given, _CONTENT))]
    elif kind == "delete":
        edits = [Edit(path, deletes=True)]
    elif kind in _EDITORS:
        edits = patch_edits(_text(given, _PATCH), cwd) or [
            Edit(_absolute(cwd, _text(part, _PATH)) or path, _text(part, _NEW), _text(part, _OLD))
            for part in given.get("edits") or given.get("replacements") or [given]
            if isinstance(part, dict)
        ]
    edits = [edit for edit in edits if edit.path]
    return tool._replace(kind="write", edits=tuple(edits)) if edits else tool


def patch_edits(patch: str, cwd: str) -> list[Edit]:
    """The files of an `apply_patch` text, each with the lines that it gains and loses."""
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        marker, _, name = line.strip().partition(": ")
        action = marker.removeprefix("*** ") if marker.startswith("*** ") else ""
        if action in ("Add File", "Update File", "Delete File", "Move to"):
            if action == "Move to" and sections:
                sections[-1] = ("Delete File", *sections[-1][1:])
            sections.append((action, _absolute(cwd, name.strip()), []))
        elif sections:
            sections[-1][2].append(line)

    def side(lines: list[str], sign: str) -> str:
        return "".join(line[1:] + "\n" for line in lines if line.startswith(sign))

    return [
        Edit(path, deletes=True)
        if action == "Delete File"
        else Edit(path, side(lines, "+"), None if action == "Add File" else side(lines, "-"))
        for action, path, lines in sections
    ]
