"""A tool-using agent with a budget. Needs the `anthropic` extra and ANTHROPIC_API_KEY."""

import os

from anthropic import Anthropic

from gitsentry import CircuitBreakerTripped, Guard
from gitsentry.integrations.anthropic import wrap

LIST_FOLDER = {
    "name": "list_folder",
    "description": "The names in the current folder.",
    "input_schema": {"type": "object", "properties": {}},
}

guard = Guard("explorer", max_cost=0.50, max_turns=10, allowed_tools=["list_folder"])
messages = [{"role": "user", "content": "What kind of project is in this folder?"}]

try:
    with guard.session() as session:
        client = wrap(Anthropic(), session)
        while True:
            reply = client.messages.create(
                model="claude-haiku-4-5", max_tokens=512, tools=[LIST_FOLDER], messages=messages
            )
            results = [
                {"type": "tool_result", "tool_use_id": block.id, "content": " ".join(os.listdir())}
                for block in reply.content
                if block.type == "tool_use"
            ]
            if not results:
                break
            messages.append({"role": "assistant", "content": reply.content})
            messages.append({"role": "user", "content": results})
    print("".join(block.text for block in reply.content if block.type == "text"))
except CircuitBreakerTripped as trip:
    print(f"Stopped: {trip.reason}")
print(f"See it again with: git sentry replay {session.id}")
