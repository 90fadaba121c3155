"""Names and attributes of spans, by OpenTelemetry's GenAI conventions. They carry no bodies."""

from typing import Any, NamedTuple

from gitsentry.recorder.model import Call, Summary, Turn

_PROVIDERS = {
    "claude": "anthropic",
    "gemini": "gcp.gemini",
    "deepseek": "deepseek",
    "mistral": "mistral_ai",
    "grok": "x_ai",
    **dict.fromkeys(("gpt", "chatgpt", "o1", "o3", "o4"), "openai"),
}


class Described(NamedTuple):
    name: str
    attributes: dict[str, Any]

    @property
    def failed(self) -> bool:
        return "error.type" in self.attributes


def of_session(session: Summary) -> Described:
    scalars = (str, bool, int, float)
    given = {f"gitsentry.metadata.{k}": v for k, v in session.metadata.items()}
    attributes = {
        "gen_ai.agent.name": session.name,
        "gen_ai.provider.name": _provider(session.model),
        "gitsentry.turns": session.turns,
        "gitsentry.trip": session.last_trip,
        "vcs.ref.head.name": session.branch,
        **_usage(session),
        **{name: value for name, value in given.items() if isinstance(value, scalars)},
    }
    return _span("invoke_agent", session.name, session.id, attributes)


def of_turn(session: str, turn: Turn, error: str = "") -> Described:
    attributes: dict[str, Any] = {
        "gen_ai.provider.name": _provider(turn.model),
        "gen_ai.agent.id": turn.agent,
        "gitsentry.savepoint": turn.savepoint,
        "error.type": (error or "_OTHER") if turn.status == "error" else "",
    }
    if turn.status == "unfinished":
        attributes["gen_ai.request.model"] = turn.model
    else:
        attributes |= {"gen_ai.response.model": turn.model, "gitsentry.status": turn.status}
        attributes |= _usage(turn)
    return _span("chat", turn.model, session, attributes)


def of_call(session: str, call: Call) -> Described:
    attributes = {
        "gen_ai.tool.name": call.name,
        "gen_ai.tool.call.id": call.id,
        "gen_ai.agent.id": call.agent,
        "gitsentry.savepoint": call.savepoint,
        "error.type": "tool_error" if call.failed else "",
    }
    return _span("execute_tool", call.name, session, attributes)


def _span(operation: str, subject: str, session: str, attributes: dict[str, Any]) -> Described:
    known = {"gen_ai.operation.name": operation, "gen_ai.conversation.id": session} | attributes
    return Described(
        f"{operation} {subject}".strip(), {k: v for k, v in known.items() if v not in ("", None)}
    )


def _usage(used: Summary | Turn) -> dict[str, Any]:
    cached = used.cache_read_tokens + used.cache_write_tokens
    return {
        "gen_ai.usage.input_tokens": used.input_tokens + cached,  # the conventions include these
        "gen_ai.usage.output_tokens": used.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": used.cache_read_tokens,
        "gen_ai.usage.cache_creation.input_tokens": used.cache_write_tokens,
        "gitsentry.cost": used.cost,
    }


def _provider(model: str) -> str:
    return _PROVIDERS.get(model.lower().partition("-")[0], "")
