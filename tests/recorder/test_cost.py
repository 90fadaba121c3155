"""Each figure is Claude Code's own total for the same usage, or follows from the list price."""

import pytest
from langchain_core.messages import AIMessage
from langchain_openai.chat_models.base import _create_usage_metadata

from gitsentry.recorder import read, store
from gitsentry.recorder.prices import price
from gitsentry.sdk.program.replies import read_reply
from tests.session.recording import Agent, response

OPUS = "claude-opus-5-6"


def step(type, sent, received, **more):
    return {"type": type, "input_tokens": sent, "output_tokens": received, **more}


def recorded(repo, model, **usage):
    agent = Agent(repo)
    agent.write(response("m1", model, time="2027-01-04T12:00:00Z", **usage))
    agent.send("Stop")
    return read.summary(agent.project, "s1")


def charged(repo, model, message):
    usage, when = read_reply(message).usage, "2027-01-04T12:00:00.000Z"
    return store.change(repo.project(), lambda db: price(db, model, usage, when, {}))


def test_an_advisor_is_paid_for_at_its_own_price(repo):
    steps = [
        step("message", 1000, 100),
        step("advisor_message", 100_000, 2000, model=OPUS),
        step("message", 2000, 200),
    ]
    usage = {"input_tokens": 3000, "output_tokens": 300, "inference_geo": "us"}
    found = recorded(repo, "claude-sonnet-4-5", iterations=steps, **usage)
    assert found.cost == pytest.approx(0.49885)
    assert (found.turns, found.tokens, found.context_tokens) == (1, 105_300, 2000)


def test_a_compaction_by_the_server_is_paid_for(repo):
    steps = [step("message", 100, 10), step("compaction", 100_000, 1000)]
    found = recorded(repo, "claude-sonnet-4-5", iterations=steps)
    assert (found.cost, found.context_tokens) == (pytest.approx(0.31545), 100)


def test_inference_in_the_us_costs_more_for_tokens_but_not_for_searches(repo):
    usage = {"input_tokens": 100_000, "output_tokens": 1000, "cache_read_input_tokens": 10_000}
    usage |= {"server_tool_use": {"web_search_requests": 3}, "inference_geo": "us"}
    assert recorded(repo, OPUS, **usage).cost == pytest.approx(0.4942)


@pytest.mark.parametrize("stated", [0, 100_000])
def test_langchain_writes_a_cache_for_an_hour(repo, stated):
    details = {"cache_creation": stated, "ephemeral_1h_input_tokens": 100_000}
    usage = {"input_tokens": 100_000, "output_tokens": 0, "total_tokens": 100_000}
    message = AIMessage("", usage_metadata=usage | {"input_token_details": details})
    assert charged(repo, OPUS, message) == pytest.approx(0.80)


@pytest.mark.parametrize("tier", ["flex", "priority"])
def test_langchain_costs_what_the_providers_own_client_does(repo, tier):
    usage = {"prompt_tokens": 100_000, "completion_tokens": 100}
    usage["prompt_tokens_details"] = {"cached_tokens": 90_000}
    message = AIMessage("", usage_metadata=_create_usage_metadata(usage, tier))
    direct = charged(repo, "gpt-5", {"usage": usage, "service_tier": tier})
    assert charged(repo, "gpt-5", message) == direct != charged(repo, "gpt-5", {"usage": usage})
