"""What a session was asked, said and changed since it was last put in the brain."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from gitsentry.recorder import store
from gitsentry.recorder.model import Call, Prompt, Turn
from gitsentry.recorder.tape import Tape

TABLES = ("prompts", "turns", "calls")
DELEGATING = ("Task", "Agent", "task")  # the tools whose output is a subagent's report
_EARLIER = 20
# Matching the stored text spares parsing the many rows that tell nothing.
_SPOKE = """instr(body, '"output": ') AND NOT instr(facts, '"agent": ')"""
_DID = f"""(instr(facts, '"kind": "write"') OR instr(body, ' commit')
OR facts ->> 'name' IN {DELEGATING}) AND NOT instr(facts, '"failed": true')"""


class Activity(NamedTuple):
    """Each list is oldest first."""

    prompts: Sequence[Prompt]
    turns: Sequence[Turn]  # the main agent's, with only their time, branch and output
    calls: Sequence[Call]  # those that wrote a file, ran a subagent or may have made a commit
    earlier: Sequence[Prompt] = ()  # the last before these
    marks: Sequence[int] = (0, 0, 0)  # the last row of each table


def activity_after(tape: Tape, marks: Sequence[int]) -> Activity:
    def rows(table: str, columns: str, test: str = "1") -> list[tuple[str, ...]]:
        query = f"""SELECT {columns}, body FROM {table}
        WHERE session = ? AND n > ? AND body IS NOT NULL AND {test} ORDER BY time, n"""
        return list(tape.db.execute(query, (tape.id, marks[TABLES.index(table)])))

    query = "SELECT facts, body FROM prompts WHERE session = ? AND n <= ? ORDER BY n DESC LIMIT ?"
    earlier = list(tape.db.execute(query, (tape.id, marks[0], _EARLIER)))
    return Activity(
        [store.unpack(Prompt, *row) for row in rows("prompts", "facts")],
        [
            Turn("", at, branch=json.loads(branch or '""'), output=json.loads(body)["output"])
            for at, branch, body in rows("turns", "time, facts -> 'branch'", _SPOKE)
        ],
        [store.unpack(Call, *row) for row in rows("calls", "facts", _DID)],
        [store.unpack(Prompt, *row) for row in reversed(earlier)],
        [tape.db.execute(f"SELECT max(n) FROM {table}").get or 0 for table in TABLES],
    )
