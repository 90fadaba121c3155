import asyncio

import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI

from gitsentry import CircuitBreakerTripped, Guard
from gitsentry.integrations.langchain import GuardCallback


@tool
def weather(city: str) -> str:
    """The weather in a city."""
    raise ToolException("unknown city")


weather.handle_tool_error = True


def test_calls_are_recorded_and_a_spent_budget_sends_nothing(providers):
    model = ChatOpenAI(model="gpt-4o", stream_usage=True)
    with Guard(max_turns=5).session() as session:
        config = {"callbacks": [GuardCallback(session)]}
        model.invoke("Hi", config)
        list(model.stream("Hi", config))
        asyncio.run(model.ainvoke("Hi", config))
        session.call(model.invoke, "Hi")
        list(session.stream(model.stream, "Hi"))
        with pytest.raises(CircuitBreakerTripped):
            model.invoke("Hi", config)
        with pytest.raises(CircuitBreakerTripped):
            asyncio.run(model.ainvoke("Hi", config))
    assert len(providers.requests) == 5
    seen = {
        (t.model, t.input, t.output, t.input_tokens, t.cache_read_tokens) for t in session.turns
    }
    assert seen == {("gpt-4o", "Hi", "Hello there", 100, 900)}


def test_a_failing_tool_is_counted_once_a_call(providers):
    providers.tool = ("weather", {"city": "Olso"})
    model, messages = ChatOpenAI(model="gpt-4o").bind_tools([weather]), [HumanMessage("Hi")]
    with pytest.raises(CircuitBreakerTripped, match="6 times"), Guard().session() as session:
        config = {"callbacks": [GuardCallback(session)]}
        for _ in range(9):
            messages.append(model.invoke(messages, config))
            messages.append(weather.invoke(messages[-1].tool_calls[0], config))
    assert len(providers.requests) == session.summary.calls == 6


def test_a_blocked_tool_does_not_run_and_an_error_is_recorded(providers):
    with Guard(blocked_tools=["weather"]).session() as session:
        config, providers.status = {"callbacks": [GuardCallback(session)]}, 500
        with pytest.raises(Exception, match="500"):
            ChatOpenAI(model="gpt-4o", max_retries=0).invoke("Hi", config)
        with pytest.raises(CircuitBreakerTripped, match="blocked"):
            weather.invoke({"city": "Oslo"}, config)
    assert [turn.status for turn in session.turns] == ["error"]
