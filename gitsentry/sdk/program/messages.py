"""Reading messages in the shapes of Anthropic, OpenAI (chat and responses) and LangChain."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gitsentry.base.events import Tool
from gitsentry.recorder.bodies import flatten
from gitsentry.recorder.usage import field, text_field

_ASKS = ("tool_use", "tool_call", "function_call", "custom_tool_call")
_ANSWERS = ("tool_result", "function_call_output", "custom_tool_call_output")
_TEXTS = ("text", "input_text", "output_text")
# Only Anthropic and LangChain have a flag for a failed tool. Elsewhere, the text has to say so.
_FAILURE = re.compile(
    r"""\s*(?:(?:tool\ )?(?:[\w.]*(?:error|exception)|failed|failure|fatal)(?:\s*[:(!-]|\s*$)
    |(?:error|failed)\ (?:to|while|when|in|(?!handling)\w+ing|\d+)\b|traceback\ \(most
    |\{\s*["']error["']\s*:\s*(?!\s|null|none|false|["']{2})
    |\{\s*["'](?:ok|success)["']\s*:\s*false|\{\s*["']status["']\s*:\s*["'](?:error|failed))""",
    re.IGNORECASE | re.VERBOSE,
)


class Request(NamedTuple):
    model: str = ""
    text: str = ""  # what is new since the model last spoke
    results: tuple[Tool, ...] = ()  # named only if the history holds the call
    whole: Any = None


def read_request(args: Sequence[Any], kwargs: Mapping[str, Any], *, first: bool) -> Request:
    """Only a session's first request is read whole: the rest repeat what is already recorded."""
    given = next((kwargs[k] for k in ("messages", "input", "prompt") if k in kwargs), None)
    given = args[0] if given is None and args else given
    given = [given] if isinstance(given, str | dict) else given
    history = given if isinstance(given, list | tuple) else []
    start = len(history)
    while start and _from_model(history[start - 1]):  # a reply that the program begins for it
        start -= 1
    while start and not _from_model(history[start - 1]):
        start -= 1
    reply = start
    while reply and _from_model(history[reply - 1]):
        reply -= 1
    asked = {tool.id: tool for message in history[reply:start] for tool in tools_asked(message)}
    results = tuple(
        asked.get(id, Tool("other", "", id))._replace(output=output, failed=failed)
        for message in history[start:]
        for id, output, failed in _results(message)
    )
    system = content_text(kwargs.get("system") or kwargs.get("instructions") or None)
    lines = [f"system: {system}"] if system and (first or not (start or results)) else []
    lines += filter(None, map(_line, history[0 if first else start :]))
    whole = (system, history, kwargs.get("tools") or None)
    return Request(text_field(dict(kwargs), "model"), "\n".join(lines), results, whole)


def size_of(request: Request) -> int:
    """Characters, for when a provider reports no usage."""
    system, history, tools = request.whole or (request.text, (), None)
    results = (output for message in history for _, output, _ in _results(message))
    return sum(map(len, (system, *map(_line, history), *results, flatten(tools))))


def content_text(content: Any) -> str:
    if isinstance(content, str):
        return content
    if not isinstance(content, list | tuple):
        return flatten(content) if isinstance(content, Mapping) else ""
    return "\n".join(filter(None, map(_block_text, content)))


def tools_asked(message: Any) -> Iterator[Tool]:
    if calls := field(message, "tool_calls"):
        for call in calls:
            inner = field(call, "function") or field(call, "custom") or call
            yield _tool(text_field(call, "id"), inner)
        return
    for block in _blocks(message):
        if field(block, "type") in _ASKS:
            yield _tool(text_field(block, "call_id") or text_field(block, "id"), block)


def make_tool(id: str, name: str, given: Any) -> Tool:
    if isinstance(given, str):
        try:
            given = json.loads(given or "{}")
        except (ValueError, RecursionError):
            given = {"input": given}
    given = given if isinstance(given, Mapping) else {} if given is None else {"input": given}
    if isinstance(command := given.get("command"), str) and " " in command.strip():
        return Tool("shell", name, id, given, command)
    return Tool("other", name, id, given)


def reads_as_failure(output: str) -> bool:
    return bool(_FAILURE.match(output[:200]))


def _tool(id: str, call: Any) -> Tool:
    given = field(call, "arguments") or field(call, "args") or field(call, "input")
    return make_tool(id, text_field(call, "name"), given)


def _role(message: Any) -> str:
    return text_field(message, "role") or text_field(message, "type")


def _from_model(message: Any) -> bool:
    role = _role(message)
    return role in ("assistant", "ai", "AIMessageChunk", "reasoning") or role.endswith("_call")


def _blocks(message: Any) -> Sequence[Any]:
    content = field(message, "content")
    return content if isinstance(content, list | tuple) else [message]


def _results(message: Any) -> Iterator[tuple[str, str, bool]]:
    if _role(message) == "tool":
        output = content_text(field(message, "content"))
        failed = field(message, "status") == "error" or reads_as_failure(output)
        yield text_field(message, "tool_call_id"), output, failed
        return
    for block in _blocks(message):
        if field(block, "type") in _ANSWERS:
            output = content_text(field(block, "content") or field(block, "output"))
            flag = field(block, "is_error")
            id = text_field(block, "tool_use_id") or text_field(block, "call_id")
            yield id, output, reads_as_failure(output) if flag is None else bool(flag)


def _line(message: Any) -> str:
    """Tool results are left out: each is recorded with its call."""
    if isinstance(message, str):
        return message
    if isinstance(message, tuple) and len(message) == 2:
        return f"{message[0]}: {content_text(message[1])}"
    role, said = _role(message), content_text(field(message, "content"))
    if not said or role == "tool":
        return ""
    return said if role in ("user", "human") else f"{role}: {said}"


def _block_text(block: Any) -> str:
    if isinstance(block, str):
        return block
    kind = text_field(block, "type")
    if kind in _TEXTS:
        return text_field(block, "text")
    if kind == "refusal":
        return text_field(block, "refusal")
    unspoken = not kind or kind in _ASKS or kind in _ANSWERS or "thinking" in kind
    return "" if unspoken else f"[{kind}]"
