"""Guard for LangChain and LangGraph: `config={"callbacks": [GuardCallback(session)]}`."""

import time
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult

from gitsentry.base.events import Tool
from gitsentry.recorder.bodies import flatten
from gitsentry.recorder.usage import field, text_field
from gitsentry.sdk.program.messages import read_request, reads_as_failure
from gitsentry.sdk.program.recording import Flight
from gitsentry.sdk.program.replies import Reply, read_reply
from gitsentry.session.api import Session


class GuardCallback(BaseCallbackHandler):
    raise_error = True  # or LangChain would log a trip and carry on
    run_inline = True

    def __init__(self, session: Session) -> None:
        self._session = session
        self._flights: dict[UUID, Flight] = {}
        self._tools: dict[UUID, tuple[Tool, float]] = {}

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **more: Any
    ) -> None:
        self._begin(messages[0], run_id, more)

    def on_llm_start(
        self, serialized: Any, prompts: list[str], *, run_id: UUID, **more: Any
    ) -> None:
        self._begin(prompts, run_id, more)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **more: Any) -> None:
        if flight := self._flights.pop(run_id, None):
            self._session.recording.finish(flight, _reply(response), "ok", None)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **more: Any) -> None:
        if flight := self._flights.pop(run_id, None):
            ending = "error" if isinstance(error, Exception) else "abandoned"
            reply = _reply(more.get("response"))._replace(partial=True)
            self._session.recording.finish(flight, reply, ending, error)

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **more: Any) -> None:
        name = text_field(serialized, "name") or text_field(more, "name")
        arguments, id = more.get("inputs") or input_str, text_field(more, "tool_call_id")
        self._tools[run_id] = self._session.start_tool(name, arguments, id), time.perf_counter()

    def on_tool_end(self, output: Any, *, run_id: UUID, **more: Any) -> None:
        text = flatten(output.content if isinstance(output, BaseMessage) else output)
        if started := self._tools.pop(run_id, None):
            failed = field(output, "status") == "error" or reads_as_failure(text)
            self._session.end_tool(*started, text, failed=failed)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **more: Any) -> None:
        if started := self._tools.pop(run_id, None):
            self._session.end_tool(*started, f"{type(error).__name__}: {error}", failed=True)

    def _begin(self, messages: list[Any], run_id: UUID, more: dict[str, Any]) -> None:
        recording, given = self._session.recording, more.get("invocation_params")
        model = text_field(more, "metadata", "ls_model_name") or text_field(given, "model")
        arguments = {"model": model, "messages": messages, "tools": field(given, "tools")}
        request = read_request((), arguments, first=not recording.has_turns)
        self._flights[run_id] = recording.begin(request)


def _reply(result: LLMResult | None) -> Reply:
    if not result or not any(result.generations):
        return Reply()
    first = next(filter(None, result.generations))[0]
    reply = read_reply(field(first, "message") or first.text)
    about = result.llm_output
    overall = read_reply(
        {"model": field(about, "model_name"), "usage": field(about, "token_usage")}
    )
    return reply._replace(model=reply.model or overall.model, usage=reply.usage or overall.usage)
