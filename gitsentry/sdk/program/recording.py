"""One open session of a program: what happens before and after each turn and tool call."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from threading import RLock
from typing import Any, NamedTuple

from gitsentry.base import clock
from gitsentry.base.errors import SentryError, describe
from gitsentry.base.events import Event, Tool
from gitsentry.changes import calls as changing
from gitsentry.continuity.after_trip import follow_up
from gitsentry.project import Project, redact
from gitsentry.recorder import bodies, read
from gitsentry.recorder.breaker import status
from gitsentry.recorder.breaker.attempts import tree_state
from gitsentry.recorder.breaker.judge import Stuck, Verdict, hold, judge, stuck
from gitsentry.recorder.breaker.policy import Policy
from gitsentry.recorder.breaker.rules import Loop, Notice, Rule
from gitsentry.recorder.breaker.tools import refusal
from gitsentry.recorder.model import Call, Summary, Turn, Usage
from gitsentry.recorder.prices import Overrides, price
from gitsentry.recorder.settings import BODY_LIMIT
from gitsentry.recorder.tape import Tape, edit
from gitsentry.recorder.tools import current_savepoint, record_call
from gitsentry.recorder.tracing.live import Trace
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.sdk.program.messages import Request, size_of
from gitsentry.sdk.program.replies import Reply
from gitsentry.sdk.program.tripped import CircuitBreakerTripped

log = logging.getLogger("gitsentry")
CHARACTERS_A_TOKEN = 4
MOST_UNANSWERED = 1000


class Setup(NamedTuple):
    """What the sessions of one Guard share."""

    project: Project
    name: str
    policy: Policy
    prices: Overrides
    emit: Callable[[str, Any], None]
    branch: Callable[[], str]
    save_points: bool
    counts_unanswered: bool
    tracer_provider: Any


class Flight(NamedTuple):
    """A request that has been let through and has not yet ended."""

    turn: Turn
    request: Request
    began: float
    span: Any


class _Asked(NamedTuple):
    tool: Tool
    time: float
    request: int  # a hash of the text that led to it


class Recording:
    def __init__(self, setup: Setup, id: str, trace: Trace, parent: "Recording | None") -> None:
        self.setup, self.id, self.trace, self.parent = setup, id, trace, parent
        self.has_turns = False
        self._project = setup.project
        self._asked: dict[str, _Asked] = {}
        self._limit = setup.project.settings.get(BODY_LIMIT)
        self._lock = RLock()  # the garbage collector may end a stream while it is held

    def summary(self) -> Summary:
        if found := read.summary(self._project, self.id):
            return found
        raise SentryError(f"the record of session {self.id} was deleted")

    def open(self, tape: Tape, metadata: Mapping[str, Any] = {}, parent: str = "") -> None:
        """Also after the store was deleted under a running program."""
        if tape.is_new:
            worktree = "" if self._project.is_global else self._project.repo.worktree
            tape.open(host="python", name=self.setup.name, worktree=worktree, parent=parent)
        if metadata:
            tape.state["metadata"] = tape.state.get("metadata", {}) | dict(metadata)
        self.has_turns = bool(tape.state.get("turns"))

    def begin(self, request: Request) -> Flight:
        """Judge, and record the request, in one step: parallel calls cannot share a last turn."""
        turn = Turn(
            os.urandom(8).hex(),
            clock.iso(),
            _model_name(request.model),
            status="unfinished",
            branch=self.setup.branch(),
            savepoint=current_savepoint(self._project),
            input=bodies.keep(request.text, self._limit, self.setup.project.redact),
        )
        self.admit(*self._answered(request), turn=turn)
        self.has_turns = True
        return Flight(turn, request, time.perf_counter(), self.trace.start_turn(turn))

    def admit(
        self,
        new: Sequence[Tool] = (),
        maybe_known: Sequence[Tool] = (),
        turn: Turn | None = None,
        *,
        budgets: bool = True,
    ) -> None:
        """Record ended tool calls, then raise if the session may not go on.

        `budgets` is for when a request follows: the tools of a last allowed turn may still run.
        """
        failed = any(tool.failed for tool in (*new, *maybe_known))
        tree = tree_state(self._project) if failed else ""
        savepoint = turn.savepoint if turn else current_savepoint(self._project)
        self._save_after(new)

        def work(tape: Tape) -> tuple[list[Call], Verdict]:
            self.open(tape)
            calls, loop = [], Stuck()
            for tool in (*new, *(tool for tool in maybe_known if not tape.has_call(tool.id))):
                calls.append(record_call(self._project, tape, tool, "", savepoint, tree))
                loop = max(loop, stuck(tape, self.setup.policy, calls[-1]))
            verdict = self._judge(tape, loop, Rule if budgets else Loop)
            if turn and not verdict.trip:
                tape.put_turn(turn)
            return calls, verdict

        calls, verdict = edit(self._project, self.id, work)
        for call in calls:
            self.trace.add_call(call)
        self._act_on(verdict)

    def finish(
        self, flight: Flight, reply: Reply, status: str, error: BaseException | None
    ) -> None:
        """Raises only if the reply asks for a tool that is not allowed."""
        try:
            turn, verdict = self._record(flight, reply, status, error)
        except Exception as problem:
            # The response is paid for, so the caller gets it; the next call meets the fault.
            log.error("gitsentry: a turn could not be recorded: %s", describe(problem))
            return
        self.trace.end_turn(flight.span, turn, error)
        self.setup.emit("turn", turn)
        self._act_on(Verdict(verdict.notices))
        if status == "ok" and reply.tools:
            self._expect(reply.tools, flight.request)

    def permit(self, name: str) -> None:
        policy = self.setup.policy
        if not (reason := refusal(name, policy.allowed_tools, policy.blocked_tools)):
            return

        def work(tape: Tape) -> Verdict:
            if trip := status.in_force(tape.state.get("trip")):
                return Verdict(trip=trip)
            return Verdict(trip=hold(self._project, tape, "tools", reason), fresh=True)

        self._act_on(edit(self._project, self.id, work))

    def claim(self, name: str, id: str) -> str:
        """The id of the model's request for a tool that the program reports itself."""
        with self._lock:
            id = id or next((i for i, asked in self._asked.items() if asked.tool.name == name), "")
            self._asked.pop(id, None)
        return id

    def save(self, before: Sequence[Tool] = ()) -> None:
        with self._saving() as event:
            if event:
                checkpoint(self._project, reason="tool", session=self.id)
                for tool in before:
                    changing.begin(self._project, event, tool)
                if not before:
                    changing.note_session(self._project, event._replace(kind="session_end"))

    def _save_after(self, tools: Sequence[Tool]) -> None:
        with self._saving() as event:
            for tool in tools:
                if event:
                    changing.end(self._project, event, tool)

    @contextmanager
    def _saving(self) -> Iterator[Event | None]:
        """None if this Guard takes no save points. A failure to save does not stop the program."""
        saves = self.setup.save_points
        try:
            yield Event("before_tool", "python", self.id, os.getcwd()) if saves else None
        except (SentryError, OSError) as problem:
            log.error("gitsentry: no save point was made: %s", describe(problem))

    def _expect(self, tools: Sequence[Tool], request: Request) -> None:
        for tool in tools:
            self.permit(tool.name)
        with self._lock:
            self._asked |= {t.id: _Asked(t, time.time(), hash(request.text)) for t in tools}
            while len(self._asked) > MOST_UNANSWERED:
                del self._asked[next(iter(self._asked))]
        self.save(tools)

    def _answered(self, request: Request) -> tuple[list[Tool], list[Tool]]:
        """The results in a request: of calls that were awaited, and of any others."""
        new, others = [], []
        with self._lock:
            for result in request.results:
                if asked := self._asked.pop(result.id, None):
                    took = round((time.time() - asked.time) * 1000, 1)
                    ended = asked.tool._replace(output=result.output, failed=result.failed)
                    new.append(ended._replace(duration_ms=took))
                elif result.name:
                    others.append(result)
            if self.setup.counts_unanswered and not request.results:
                # The same request again, with nothing said of the call that it led to: a retry.
                for id in [i for i, a in self._asked.items() if a.request == hash(request.text)]:
                    dropped = self._asked.pop(id).tool
                    new.append(dropped._replace(failed=True, output="(retried with no result)"))
        return new, others

    def _record(
        self, flight: Flight, reply: Reply, status: str, error: BaseException | None
    ) -> tuple[Turn, Verdict]:
        limit, redact = self._limit, self.setup.project.redact
        asked = (f"→ {tool.name} {bodies.flatten(tool.input)}" for tool in reply.tools)
        said = "\n".join(filter(None, (reply.text, *asked)))
        usage = _billed(flight.request, reply, len(said), status)
        turn = flight.turn.using(
            usage,
            model=_model_name(reply.model) or flight.turn.model,
            status="error" if reply.error else status,
            estimated=usage != (reply.usage or Usage()),
            latency_ms=round((time.perf_counter() - flight.began) * 1000, 1),
            tools=tuple({"id": tool.id, "name": tool.name} for tool in reply.tools),
            output=bodies.keep(said, limit, redact),
            error=bodies.keep(
                f"{type(error).__name__}: {error}" if error else reply.error, limit, redact
            ),
        )

        def work(tape: Tape) -> tuple[Turn, Verdict]:
            self.open(tape)
            priced = turn._replace(
                cost=price(tape.db, turn.model, usage, turn.time, self.setup.prices)
            )
            tape.put_turn(priced, None if tape.is_new else flight.turn)
            tape.state.update(model=turn.model, branch=turn.branch)
            if usage.context:
                tape.state["context_tokens"] = usage.context
            numbered = priced._replace(number=tape.state["turns"])
            return numbered, self._judge(tape, Stuck(), None)

        return edit(self._project, self.id, work)

    def _judge(self, tape: Tape, loop: Stuck, stop_for: type[Rule] | None) -> Verdict:
        """A child spends its ancestors' budgets too. Those go first, so that one trip stops all."""
        tape.touch()
        notices: tuple[Notice, ...] = ()
        above, line = self.parent, []
        for ancestor in tape.ancestors():
            ancestor.touch()
            above = above if above and above.id == ancestor.id else None
            line.append((ancestor, above.setup.policy if above else None, Stuck()))
            above = above and above.parent
        for member, policy, repeats in (*reversed(line), (tape, self.setup.policy, loop)):
            rules = policy or self.setup.policy._replace(rules=())
            verdict = judge(self._project, member, rules, repeats, stop_for)
            notices += verdict.notices
            if verdict.trip:
                break
        return verdict._replace(notices=notices)

    def _act_on(self, verdict: Verdict) -> None:
        for notice in verdict.notices:
            self.setup.emit("warn", notice)
        if not (trip := verdict.trip):
            return
        if verdict.fresh:
            trip, problems = follow_up(self._project, trip)
            for problem in problems:
                log.error("gitsentry: %s", problem)
        tripped = CircuitBreakerTripped(trip, read.resolve(self._project, trip.session))
        if verdict.fresh:
            self.setup.emit("trip", tripped)
        raise tripped


@lru_cache(64)
def _model_name(name: str) -> str:
    return bodies.keep(name, 200, redact)


def _billed(request: Request, reply: Reply, written: int, status: str) -> Usage:
    """A call that reported nothing was not free, unless it failed before any output."""
    guess = -(-written // CHARACTERS_A_TOKEN)
    if usage := reply.usage:
        output = max(usage.output_tokens, guess if reply.partial else 0)
        return usage._replace(output_tokens=output)
    if (status == "error" or reply.error) and not written:
        return Usage()
    return Usage(max(1, size_of(request) // CHARACTERS_A_TOKEN), guess)
