"""Reading a model's response, whole or as it streams in."""

from typing import Any, NamedTuple

from gitsentry.base.events import Tool
from gitsentry.recorder.model import Usage
from gitsentry.recorder.usage import field, read_usage, text_field
from gitsentry.sdk.program.messages import content_text, make_tool, tools_asked

_ENDS = ("response.completed", "response.incomplete", "response.failed")


class Reply(NamedTuple):
    model: str = ""
    text: str = ""
    tools: tuple[Tool, ...] = ()
    usage: Usage | None = None
    partial: bool = False  # `usage` was reported before the output ended
    error: str = ""


def read_reply(response: Any) -> Reply:
    if isinstance(response, str):
        return Reply(text=response)
    if http := field(response, "http_response"):  # from `with_raw_response`
        response = http.json()
    if isinstance(choices := field(response, "choices"), list):
        messages = [field(choice, "message") or field(choice, "text") for choice in choices]
    elif isinstance(output := field(response, "output"), list):
        messages = output
    else:
        messages = [response]
    said = (m if isinstance(m, str) else content_text(field(m, "content")) for m in messages)
    return Reply(
        _model(response),
        "\n".join(filter(None, said)),
        tuple(tool for message in messages for tool in tools_asked(message)),
        _usage(response),
        error=text_field(response, "error", "message"),
    )


def _model(response: Any) -> str:
    about = field(response, "response_metadata")
    return (
        text_field(response, "model")
        or text_field(about, "model_name")
        or text_field(about, "model")
    )


def _usage(response: Any) -> Usage | None:
    if not (report := field(response, "usage") or field(response, "usage_metadata")):
        return None
    about = field(response, "response_metadata")
    # LangChain's own counts leave out the region, the speed and an advisor's calls.
    original = field(about, "usage")
    usage = read_usage(
        original if field(original, "cache_read_input_tokens") is not None else report
    )
    if tier := text_field(response, "service_tier") or text_field(about, "service_tier"):
        usage = usage._replace(service_tier=tier)
    return usage if usage.context + usage.output_tokens else None


class Collector:
    """Gathers a stream's events into a reply."""

    def __init__(self) -> None:
        self.complete = False  # the provider has said that the output is whole
        self._reply = Reply()
        self._text: list[str] = []
        self._tools: dict[object, tuple[str, str, list[str]]] = {}

    def add(self, event: Any) -> None:
        kind = text_field(event, "type")
        if isinstance(event, str):
            self._text.append(event)
        elif kind == "chunk":  # from OpenAI's `stream` helper
            self._chunk(field(event, "chunk"))
        elif kind.startswith("response."):
            self._response_event(kind, event)
        elif kind.startswith(("message_", "content_block_")):
            self._message_event(kind, event)
        elif kind == "AIMessageChunk":
            self._langchain_chunk(event)
        elif not kind:
            self._chunk(event)

    def reply(self) -> Reply:
        tools = (make_tool(id, name, "".join(parts)) for id, name, parts in self._tools.values())
        return self._reply._replace(
            text=self._reply.text or "".join(self._text), tools=self._reply.tools or tuple(tools)
        )

    def _tool_part(self, place: object, id: str, name: str, part: str) -> None:
        self._tools.setdefault(place, (id, name, []))[2].append(part)

    def _learn(self, model: str, usage: Usage | None) -> None:
        was = self._reply
        self._reply = was._replace(model=model or was.model, usage=usage or was.usage)

    def _chunk(self, chunk: Any) -> None:
        self._learn(_model(chunk), _usage(chunk))
        for choice in field(chunk, "choices") or ():
            self.complete |= bool(field(choice, "finish_reason"))
            self._text.append(text_field(choice, "delta", "content"))
            for call in field(choice, "delta", "tool_calls") or ():
                self._tool_part(
                    (field(choice, "index"), field(call, "index")),
                    text_field(call, "id"),
                    text_field(call, "function", "name"),
                    text_field(call, "function", "arguments"),
                )

    def _langchain_chunk(self, chunk: Any) -> None:
        """Each chunk's usage is an increase."""
        usage, was = _usage(chunk), self._reply.usage
        if usage and was:
            usage = was.plus(usage)
        self._learn(_model(chunk), usage)
        self._text.append(content_text(chunk.content))
        for call in field(chunk, "tool_call_chunks") or ():
            parts = (text_field(call, name) for name in ("id", "name", "args"))
            self._tool_part(field(call, "index"), *parts)

    def _response_event(self, kind: str, event: Any) -> None:
        if kind in _ENDS:
            self._reply, self.complete = read_reply(field(event, "response")), True
        elif kind == "response.created":
            self._learn(text_field(event, "response", "model"), None)
        elif kind == "response.output_text.delta":
            self._text.append(text_field(event, "delta"))
        elif kind == "response.output_item.done":
            asked = tools_asked(field(event, "item"))
            self._reply = self._reply._replace(tools=(*self._reply.tools, *asked))

    def _message_event(self, kind: str, event: Any) -> None:
        index = field(event, "index")
        if kind == "content_block_delta":
            self._text.append(text_field(event, "delta", "text"))
            if index in self._tools:
                self._tool_part(index, "", "", text_field(event, "delta", "partial_json"))
        elif kind == "content_block_start" and field(event, "content_block", "type") == "tool_use":
            block = field(event, "content_block")
            self._tool_part(index, text_field(block, "id"), text_field(block, "name"), "")
        elif kind == "message_start":
            message = field(event, "message")
            self._reply = Reply(_model(message), usage=_usage(message), partial=True)
        elif kind == "message_delta":
            # Its counts are totals, and those that it leaves out stand as they began.
            late, early = _usage(event) or Usage(), self._reply.usage or Usage()
            usage = Usage._make(new or old for new, old in zip(late, early, strict=True))
            self._reply = self._reply._replace(usage=usage, partial=False)
            self.complete = True
