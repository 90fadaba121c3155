"""A month of work on a small shop, played through the real hooks."""

import json
import random
import time

from gitsentry.base import clock
from gitsentry.memory.remember import remember
from tests.session.agent import Agent

REFUND = """\
from shop import gateway, ledger


def refund(order, amount):
    \"\"\"Pay part or all of an order back.\"\"\"
    if amount > order.total:
        raise ValueError("more than was paid")
    receipt = gateway.refund(order.charge, amount)
    ledger.add(order, -amount, receipt)
    return receipt
"""
IDEMPOTENT = """\
from shop import gateway, ledger


def refund(order, amount, key):
    \"\"\"Pay part or all of an order back, once for each key.\"\"\"
    if earlier := ledger.find(order, key):
        return earlier.receipt
    if amount > order.total - ledger.refunded(order):
        raise ValueError("more than was paid")
    receipt = gateway.refund(order.charge, amount, idempotency_key=key)
    ledger.add(order, -amount, receipt, key)
    return receipt
"""
TEST = """\
def test_a_retry_pays_once(order, gateway):
    first = refund(order, 500, key="r-1")
    assert refund(order, 500, key="r-1") == first
    assert gateway.refunds == 1
"""


class Actor(Agent):
    def says(self, text, tools=(), when=None, model="claude-sonnet-4-5", scale=1):
        self.count += 1
        usage = {
            "input_tokens": 900 * scale,
            "output_tokens": 650 * scale,
            "cache_creation_input_tokens": 4000 * scale,
            "cache_read_input_tokens": 40_000 * scale + 2100 * self.count,
        }
        content = [{"type": "text", "text": text}, *tools]
        message = {"id": f"m{self.session}{self.count}", "model": model, "content": content}
        line = {"type": "assistant", "timestamp": clock.iso(when), "sessionId": self.session}
        with self.transcript.open("a") as file:
            print(json.dumps(line | {"message": message | {"usage": usage}}), file=file)

    def turn(self, text, name, given, files=None, output="", failed=False):
        """The model speaks and calls a tool, which writes `files` unless it is stopped.

        A file whose content is None is deleted.
        """
        id = f"{self.session}-{self.count + 2}"
        self.says(text, [{"type": "tool_use", "id": id, "name": name, "input": given}])
        self.send("PreToolUse", tool_name=name, tool_input=given, tool_use_id=id)
        if files is not None:
            self.repo.write({path: text for path, text in files.items() if text is not None})
            for path in [path for path, text in files.items() if text is None]:
                (self.repo / path).unlink()
            self.call(name, given, output, failed)

    def edits(self, text, path, content):
        given = {"file_path": str(self.repo / path), "content": content}
        self.turn(text, "Write", given, {path: content})

    def runs(self, text, command, files=None, **result):
        self.turn(text, "Bash", {"command": command}, files, **result)


def earlier_weeks(repo):
    rng = random.Random(3)
    for week in (3, 2, 1):
        agent = Actor(repo, f"{rng.getrandbits(32):08x}")
        agent.start()
        for day in range(week * 9, week * 9 - 9, -1):
            for model in ("claude-sonnet-4-5", "claude-opus-4-5")[: rng.randint(1, 2)]:
                agent.says("Done.", (), time.time() - day * 86400, model, rng.randint(20, 150))
        agent.send("SessionEnd", reason="other")


def tell(repo, token):
    """`token` is a secret that the agent tries to write."""
    repo.commit({"shop/refund.py": REFUND, "shop/legacy/export.py": "COLUMNS = ['id']\n"})
    repo.git("switch", "-qc", "refunds")
    repo.git("config", "sentry.breaker.max-monthly-cost", "60")
    project = repo.project()
    remember(project, "Refunds are accepted for 14 days", kind="fact", key="window")
    remember(project, "Refunds are accepted for 30 days after delivery", kind="fact", key="window")
    remember(project, "Amounts are whole cents, never floats", kind="decision")
    text = "A webhook retry refunded one order twice"
    remember(project, text, kind="incident", files=["shop/refund.py"], severity="high")
    for _ in range(3):
        remember(project, "Edited a migration that had already run", kind="violation")

    agent = Actor(repo, "7c1e04b2")
    agent.start("Make refunds idempotent, so that a retried webhook cannot pay twice.")
    agent.edits("I'll start with a test that shows the fault.", "tests/test_refund.py", TEST)
    agent.runs("It should fail.", "pytest -q", {}, output="Exit code 1\n1 failed", failed=True)
    agent.runs("The old exporter is unused.", "rm -rf shop/legacy", {"shop/legacy/export.py": None})
    given = {"file_path": str(repo / "shop/settings.py"), "content": f'TOKEN = "{token}"\n'}
    agent.turn("The tests need a token.", "Write", given)
    agent.runs("I'll publish the branch.", "git push --force origin main")
    files = {"shop/refund.py": IDEMPOTENT, "CHANGELOG.md": "- A retried refund pays once.\n"}
    agent.runs("Each refund now carries a key.", "python scripts/add_keys.py", files)
    agent.runs("Now it should pass.", "pytest -q", {}, output="42 passed")
    agent.end("Refunds are idempotent now, and a test covers a retried webhook.")
    return agent
