"""Making a session's turns from the entries of its transcript."""

from collections.abc import Sequence

from gitsentry.base.scrub import Redact
from gitsentry.project import Project
from gitsentry.recorder import bodies, store
from gitsentry.recorder.model import TOKENS, Turn, Usage
from gitsentry.recorder.prices import price
from gitsentry.recorder.settings import BODY_LIMIT, PRICES
from gitsentry.recorder.tape import Tape
from gitsentry.recorder.transcripts.entries import (
    Compacted,
    Entry,
    Heard,
    Place,
    Response,
    Source,
    Window,
    seconds,
)

UNSENT = ("input", "output")  # the text in a place, which waits for its turn
_BLANK = Turn("", "")


class _Draft:
    """A turn whose parts may still come."""

    def __init__(self, first: Response, old: Turn | None, heard: str, asked: str | None) -> None:
        self.first, self.old, self.heard, self.asked = first, old, heard, asked
        self.output = old.output if old else ""
        self.tools = list(old.tools if old else ())
        self.last = first.time
        self.usage: Usage | None = None


class Turns:
    """Takes one stretch of a source's entries, inside one change to the tape. End with `save`."""

    def __init__(
        self,
        project: Project,
        tape: Tape,
        source: Source,
        place: Place,
        redact: Redact,
        *,
        savepoint: str = "",
        newest: bool = True,
    ) -> None:
        """`newest` says that nothing later was read, so the stretch tells the context's size."""
        self._tape, self._agent, self._place = tape, source.agent, place
        self._savepoint, self._newest = savepoint, newest
        self._limit, self._prices = project.settings.get(BODY_LIMIT), project.settings.get(PRICES)
        self._redact = redact
        self._has_past = bool(tape.state.get("turns"))
        self._drafts: dict[str, _Draft] = {}

    def take(self, entry: Entry) -> bool:
        """Returns False for a response that another session has paid for: a fork copies them."""
        state = self._tape.state
        if isinstance(entry, Response):
            return self._response(entry)
        if isinstance(entry, Heard):
            self._place["asked"] = entry.time
            if entry.text:
                self._place["input"] = self._joined(self._place.get("input", ""), entry.text)
        elif isinstance(entry, Compacted) and not self._agent:
            self._tape.add("boundaries")
            if self._newest:
                state["context_tokens"] = entry.tokens
        elif isinstance(entry, Window) and not self._agent:
            state["window"] = entry.tokens
        return True

    def save(self) -> None:
        drafts = self._drafts.values()
        self._tape.add_turns([self._turn(draft) for draft in drafts if not draft.old])
        for draft in drafts:
            if draft.old:
                self._tape.put_turn(self._turn(draft), draft.old)

    def _response(self, part: Response) -> bool:
        place = self._place
        tools = [{"id": request.id, "name": request.name} for request in part.requests]
        if not part.id:
            place["output"] = self._joined(place.get("output", ""), part.text)
            place["tools"] = place.get("tools", []) + tools
            return True
        said, tools = place.pop("output", ""), place.pop("tools", []) + tools
        if part.usage is None and not (said or tools):
            return True
        own = part.agent in ("", self._agent)
        if self._newest and own and not self._agent and part.usage and part.usage.context:
            self._tape.state.update(model=part.model, context_tokens=part.usage.context)
        heard = place.pop("input", "") if own else ""
        if not (draft := self._drafts.get(part.id)):
            old = self._tape.turn(part.id) if self._has_past else None
            if old is None and self._any_turn(part.originals):
                return False
            if old is None and own:
                place["since"] = [part.id, place.get("asked")]
            waited_for, asked = place.get("since", ("", None))
            draft = _Draft(part, old, heard, asked if waited_for == part.id else None)
            self._drafts[part.id] = draft
        draft.last = part.time
        if said or part.text:
            draft.output = self._joined(draft.output or said, part.text)
        if tools:
            draft.tools += [tool for tool in tools if tool not in draft.tools]
        # A copy in another file may be older.
        known = draft.usage or draft.old
        if part.usage and part.usage.output_tokens >= (known.output_tokens if known else 0):
            draft.usage = part.usage
        return True

    def _turn(self, draft: _Draft) -> Turn:
        first, old, usage = draft.first, draft.old, draft.usage
        time, model = (old.time, old.model) if old else (first.time, first.model)
        known = old or _BLANK
        tokens = usage.tokens if usage else [getattr(known, name) for name in TOKENS]
        latency = known.latency_ms
        if draft.asked:
            latency = round(max(0.0, seconds(draft.last) - seconds(draft.asked)) * 1000, 1)
        return Turn(
            first.id,
            time,
            model,
            old.agent if old else first.agent or self._agent,
            input_tokens=tokens[0],
            output_tokens=tokens[1],
            cache_read_tokens=tokens[2],
            cache_write_tokens=tokens[3],
            cost=price(self._tape.db, model, usage, time, self._prices) if usage else known.cost,
            latency_ms=latency,
            branch=old.branch if old else first.branch or self._tape.state.get("branch", ""),
            savepoint=old.savepoint if old else self._savepoint,
            tools=tuple(draft.tools),
            input=old.input if old else draft.heard,
            output=draft.output,
        )

    def _joined(self, kept: str, more: str) -> str:
        more = bodies.keep(more, self._limit, self._redact)
        if more in kept or not kept:
            return kept or more
        return bodies.keep(f"{kept}\n{more}", self._limit, self._redact)

    def _any_turn(self, ids: Sequence[str]) -> bool:
        query = "SELECT 1 FROM turns WHERE id = ? LIMIT 1"
        return any(self._tape.db.execute(query, (store.storable(id),)).get for id in ids)
