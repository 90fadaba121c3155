"""A streamed chat completion and a response. Needs the `openai` extra and OPENAI_API_KEY."""

from openai import OpenAI

from gitsentry import Guard
from gitsentry.integrations.openai import wrap

guard = Guard("poet", max_cost=0.10, warn_at="50%")


@guard.on_turn
def show_cost(turn):
    print(f"\n[{turn.model}: {turn.output_tokens} tokens out, cost {turn.cost}]")


with guard.session(metadata={"topic": "git"}) as session:
    client = wrap(OpenAI(), session)
    messages = [{"role": "user", "content": "Write a haiku about git."}]
    for chunk in client.chat.completions.create(model="gpt-4o", messages=messages, stream=True):
        print(chunk.choices[0].delta.content or "", end="")
    print(client.responses.create(model="gpt-4o", input="Name one git command.").output_text)
