"""`git sentry hook HOST`: a payload on stdin, the host's kind of answer on stdout."""

import json
import os
import sys

from gitsentry.events import Answer
from gitsentry.hosts import claude
from gitsentry.hosts.pipeline import answer_agent, safe_description

MAX_PAYLOAD = 64 << 20


def run(host: str, args: list[str]) -> int:
    """Never exits 2, which hosts read as a refusal."""
    if host != "claude":
        print(f"gitsentry: unknown host {host!r}", file=sys.stderr)
        return 1
    payload, answer = {}, Answer()
    try:
        raw = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        if len(raw) > MAX_PAYLOAD:
            raise ValueError("the hook's input is larger than the limit of 64 MB")
        payload = dict(json.loads(raw))
        if event := claude.read(payload):
            answer = answer_agent(event)
    except Exception as error:
        if os.environ.get("GITSENTRY_DEBUG"):
            raise
        answer.tell_both(f"gitsentry: the hook failed: {safe_description(error)}")
    if reply := claude.write(payload, answer):
        print(json.dumps(reply))
    return 0
