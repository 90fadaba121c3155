"""A person's yes, for hosts whose hooks can only refuse."""

import json
import time
from typing import Any, NamedTuple

from gitsentry.base.errors import Refused
from gitsentry.base.events import Answer, Event, Tool
from gitsentry.base.text import one_line, some
from gitsentry.brain.record import Record
from gitsentry.project import Project, run_by_agent

LIFETIME = 3600  # seconds, of a request and then of its approval
MOST = 100


class Request(NamedTuple):
    code: str
    host: str
    cwd: str
    call: str
    reason: str
    time: float
    approved: bool = False


def _live(document: dict[str, Any]) -> dict[str, Request]:
    stored = map(Request._make, document.get("requests", ()))
    return {request.code: request for request in stored if time.time() - request.time < LIFETIME}


def _store(document: dict[str, Any], requests: dict[str, Request]) -> None:
    document.update(version=1, requests=list(requests.values())[-MOST:])


def pending(project: Project) -> list[Request]:
    return [r for r in _live(project.state("approvals").read()).values() if not r.approved]


def approve(project: Project, code: str) -> Request:
    """Let the call that was refused under `code` through, once."""
    if run_by_agent():
        raise Refused("an agent cannot approve a call", "Run this in a terminal of your own.")
    with project.state("approvals").edit() as document:
        requests = _live(document)
        if (code := code.strip().lower()) not in requests:
            raise Refused(f"no call waits under {code!r}", "`git sentry approve` lists them.")
        request = requests[code] = requests[code]._replace(approved=True, time=time.time())
        project.ledger.append(Record("override", f"Approved once: {request.call}", key=code))
        _store(document, requests)
    return request


def settle(project: Project, event: Event, tool: Tool, answer: Answer) -> None:
    """Turn an "ask" into a refusal with a code, or into nothing if that code was approved."""
    if "approve" in tool.command and any(r.code in tool.command for r in pending(project)):
        answer.deny("Only the person can run `git sentry approve`, in a terminal of their own.")
    if answer.decision != "ask":
        return
    code, reason = _code(event, tool), "\n".join(answer.reasons)
    with project.state("approvals").edit() as document:
        requests = _live(document)
        known = requests.pop(code, None)
        if known and known.approved:
            answer.decision, answer.reasons = None, []
        else:
            call = tool.command or f"{tool.name} {some([e.path for e in tool.edits] or tool.reads)}"
            shown = one_line(project.redact(call), 2000)
            requests[code] = Request(
                code, event.host, event.cwd, shown, project.redact(reason), time.time()
            )
            answer.deny(
                f"{reason}\nThis needs the person's approval. If they run `git sentry approve "
                f"{code}` in a terminal of their own, the same call goes through once."
            )
        _store(document, requests)


def _code(event: Event, tool: Tool) -> str:
    """Of what the call does. A model words the description of a repeated call anew."""
    from hashlib import sha256

    effect = tool.command or tool.edits or tool.reads or tool.input
    call = json.dumps([event.host, event.cwd, tool.name, effect], sort_keys=True)
    return sha256(call.encode()).hexdigest()[:12]
