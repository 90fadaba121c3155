"""What the recorder holds."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


class Usage(NamedTuple):
    """What one response is billed for. The four token counts do not overlap."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    long_cache_tokens: int = 0  # those of the cache writes that are kept for an hour
    searches: int = 0
    speed: str = ""
    service_tier: str = ""
    region: str = ""  # where inference was kept to
    # Calls that the provider made on the way and bills apart: (model, if another; usage).
    extras: tuple[tuple[str, "Usage"], ...] = ()
    last_sent: int = 0  # if the provider sampled several times, what the last time read

    @property
    def sent(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens

    @property
    def context(self) -> int:
        return self.last_sent or self.sent

    @property
    def tokens(self) -> tuple[int, ...]:
        """The four counts, with those of the extras."""
        if not self.extras:
            return self[:4]
        return tuple(map(sum, zip(self[:4], *(usage[:4] for _, usage in self.extras), strict=True)))

    def plus(self, more: "Usage") -> "Usage":
        """Counts add up; of anything else, the later stands."""
        pairs = zip(self, more, strict=True)
        return Usage._make(a + b if isinstance(a, int) else b or a for a, b in pairs)  # type: ignore[operator]


class Turn(NamedTuple):
    """One request to a model, and its response."""

    id: str
    time: str
    model: str = ""
    agent: str = ""  # a subagent's id
    status: str = "ok"  # or error, abandoned, unfinished
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    estimated: bool = False  # the provider reported no usage, so it is reckoned from the text
    cost: float | None = 0.0  # None when the model has no known price
    latency_ms: float | None = None
    branch: str = ""
    savepoint: str = ""
    tools: tuple[Mapping[str, Any], ...] = ()  # the calls it asked for: id and name
    input: str = ""  # what was new in the request
    output: str = ""
    error: str = ""
    number: int = 0  # its place in the session, from 1

    def using(self, usage: Usage, **more: Any) -> "Turn":
        more.update(zip(TOKENS, usage.tokens, strict=True))
        return self._replace(**more)


class Call(NamedTuple):
    """One tool call that has ended."""

    id: str
    time: str  # when it ended
    name: str
    kind: str = "other"  # see events.ToolKind
    agent: str = ""
    failed: bool = False
    duration_ms: float | None = None
    savepoint: str = ""  # the newest one when it ran
    paths: tuple[str, ...] = ()  # relative to the repository, if inside it
    offset: int | None = None  # where a read began
    command: str = ""
    input: str = ""  # its arguments, unless it is a command
    output: str = ""  # the end of it


def with_ids(calls: Sequence[Call], turns: Sequence[Turn]) -> list[Call]:
    """Gemini CLI's hooks name no call. Each is one of its name that the turn before asked for."""
    times, taken, found = [turn.time for turn in turns], set[str](), []
    for call in calls:
        if not call.id and (place := bisect_right(times, call.time)):
            asked = (tool["id"] for tool in turns[place - 1].tools if tool["name"] == call.name)
            call = call._replace(id=next((id for id in asked if id not in taken), ""))
            taken.add(call.id)
        found.append(call)
    return found


class Prompt(NamedTuple):
    time: str
    text: str = ""
    output: str = ""  # what the agent said when it had done


class Summary(NamedTuple):
    id: str
    host: str = ""  # `python` for a program that uses Guard
    name: str = ""  # the agent's
    started: str = ""
    last_activity: str = ""
    ended: bool = False
    turns: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = 0.0  # of the priced turns; None when nothing could be priced
    unpriced_turns: int = 0
    unpriced_models: tuple[str, ...] = ()
    model: str = ""  # the main agent's latest
    context_tokens: int = 0  # of the main agent's latest response, or what a compaction left
    window: int | None = None
    compactions: int = 0
    prompts: int = 0
    calls: int = 0
    failed_calls: int = 0
    active_seconds: float = 0.0  # without the waits for a prompt
    branch: str = ""
    worktree: str = ""
    parent: str = ""
    metadata: Mapping[str, Any] = {}
    trips: int = 0
    last_trip: str = ""
    transcript: str = ""
    last_message: str = ""  # the start and end of what a hooked agent last told the person

    @property
    def tokens(self) -> int:
        return (
            self.input_tokens
            + self.output_tokens
            + self.cache_read_tokens
            + self.cache_write_tokens
        )


_PUBLIC = itemgetter(*Summary._fields)


def summarise(state: Mapping[str, Any]) -> Summary:
    """The public part of a session's stored state."""
    found = {**Summary._field_defaults, **state}
    cost = round(found["cost"], 9)
    unmetered = found["host"] != "python" and found["calls"] and not found["turns"]
    found.update(
        cost=None if (found["unpriced_turns"] or unmetered) and not cost else cost,
        unpriced_models=tuple(found["unpriced_models"]),
        compactions=max(found["compactions"], found.get("boundaries", 0)),
        active_seconds=round(found["active_seconds"], 3),
        metadata=dict(found["metadata"]),
    )
    return Summary._make(_PUBLIC(found))


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unpriced"
    if 0 < amount < 0.1:
        return "$" + f"{amount:.6f}".rstrip("0").ljust(4, "0")
    return f"${amount:,.2f}"
