import asyncio
from operator import attrgetter

import anthropic
import openai
import pytest

from gitsentry import CircuitBreakerTripped, Guard, SentryError
from gitsentry.integrations import anthropic as for_anthropic
from gitsentry.integrations import openai as for_openai
from gitsentry.recorder import read
from tests.integrations.providers import USAGE

HI = [{"role": "user", "content": "Hi"}]
GPT = (openai.OpenAI, openai.AsyncOpenAI, for_openai.wrap)
CLAUDE = (anthropic.Anthropic, anthropic.AsyncAnthropic, for_anthropic.wrap)
APIS = {
    "chat.completions": (*GPT, {"model": "gpt-4o", "messages": HI}),
    "responses": (*GPT, {"model": "gpt-4o", "input": "Hi"}),
    "messages": (*CLAUDE, {"model": "claude-opus-5-6", "messages": HI, "max_tokens": 9}),
}
COSTS = {"gpt-4o": 250 + 100 + 1125, "claude-opus-5-6": 400 + 200 + 180}
each_api = pytest.mark.parametrize("api", APIS)


def assert_whole(session, count):
    assert len(session.turns) == count
    for turn in session.turns:
        assert (turn.status, turn.input, turn.estimated) == ("ok", "Hi", False)
        assert turn.output == "Hello there\n→ weather city: Oslo"
        assert turn[turn._fields.index("input_tokens") :][:4] == USAGE
        assert turn.cost == pytest.approx(COSTS[turn.model] / 1e6) and turn.latency_ms > 0


@each_api
def test_every_way_of_calling_is_recorded_alike(providers, api):
    make, _, wrap, request = APIS[api]
    providers.tool = ("weather", {"city": "Oslo"})
    with Guard().session() as session, make() as client:
        plain, wrapped = attrgetter(api)(client), attrgetter(api)(wrap(client, session))
        assert session.call(plain.create, **request).model == request["model"]
        assert len(list(session.stream(plain.create, **request))) == len(
            list(plain.create(**request, stream=True))
        )
        list(wrapped.create(**request, stream=True))
        wrapped.parse(**request)
        assert wrapped.with_raw_response.create(**request).headers
        attrgetter(api)(wrap(client, session).with_options(timeout=9)).create(**request)
        with wrapped.stream(**request) as stream:
            stream.until_done()
        with pytest.raises(SentryError, match="unrecorded"):
            wrapped.with_streaming_response.create(**request)
        assert_whole(session, 7)


@each_api
def test_every_way_of_awaiting_is_recorded_alike(providers, api):
    _, make, wrap, request = APIS[api]
    providers.tool = ("weather", {"city": "Oslo"})

    async def main():
        async with Guard().session() as session, make() as client:
            plain, wrapped = attrgetter(api)(client), attrgetter(api)(wrap(client, session))
            await asyncio.gather(session.acall(plain.create, **request), wrapped.create(**request))
            assert [event async for event in session.astream(plain.create, **request)]
            assert [event async for event in await wrapped.create(**request, stream=True)]
            await wrapped.with_raw_response.create(**request)
            async with wrapped.stream(**request) as stream:
                await stream.until_done()
            assert_whole(session, 6)

    asyncio.run(main())


def test_anthropics_stream_helper_keeps_its_methods(providers):
    with Guard().session() as session:
        with session.stream(anthropic.Anthropic().messages.stream, **APIS["messages"][3]) as stream:
            assert "".join(stream.text_stream) == "Hello there"
            assert stream.get_final_message().usage.output_tokens == 10
        assert session.summary.output_tokens == 10


@each_api
def test_an_abandoned_stream_is_not_free_and_an_error_is_recorded(providers, api):
    make, _, _, request = APIS[api]
    create = attrgetter(api)(make(max_retries=0)).create
    with Guard().session() as session:
        for _ in session.stream(create, **request):
            break
        assert session.summary.cost > 0
        kept = session.stream(create, **request)
        next(kept)
        providers.status = 500
        for way in (session.call, session.stream):
            with pytest.raises((openai.InternalServerError, anthropic.InternalServerError)):
                way(create, **request)
    assert [turn.status for turn in session.turns] == ["abandoned"] * 2 + ["error"] * 2
    assert session.turns[-1].cost == 0 and "InternalServerError" in session.turns[-1].error


def answered(api, request, response):
    """The request that goes on from `response`, after its tool call failed."""
    error = "Error: no such city"
    if api == "responses":
        id = response.output[-1].call_id
        result = {"type": "function_call_output", "call_id": id, "output": error}
        return request | {"input": [result], "previous_response_id": response.id}
    if api == "messages":
        said = {"role": "assistant", "content": response.content}
        block = {"type": "tool_result", "tool_use_id": response.content[-1].id, "is_error": True}
        result = {"role": "user", "content": [block | {"content": "no such city"}]}
    else:
        said = response.choices[0].message
        result = {"role": "tool", "tool_call_id": said.tool_calls[0].id, "content": error}
    return request | {"messages": [*request["messages"], said, result]}


@each_api
def test_a_tool_that_keeps_failing_trips_before_another_request(providers, api):
    make, _, _, request = APIS[api]
    create, guard = attrgetter(api)(make()).create, Guard(max_tool_retries=3)
    providers.tool = ("weather", {"city": "Olso"})
    with pytest.raises(CircuitBreakerTripped, match="Olso") as caught, guard.session() as session:
        for _ in range(9):
            request = answered(api, request, session.call(create, **request))
    assert len(providers.requests) == caught.value.session.failed_calls == 4
    assert "no such city" in read.calls(guard.project, session.id)[-1].output
