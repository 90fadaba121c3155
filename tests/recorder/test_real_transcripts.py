"""What the real clients write, read live and by an import."""

import json
import os
import sys
from pathlib import Path

import pytest

from gitsentry.memory.recall import recall
from gitsentry.recorder import read
from tests.hosts.test_real_clients import shell, write
from tests.sandbox import tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a network namespace")
REASON = "The ledger needs a file of its own, because the parser locks it."
SPENT = {"codex": 6150, "gemini": 6150, "opencode": 330}  # what the scripted APIs report


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("host", SPENT)
def test_tokens_and_reasons_are_kept(repo, host, live):
    if live:
        repo.sentry("init", "--agent", host)
    calls = [write(host, "ledger.txt", "rows"), shell(host, "git add . && git commit -m 'Split'")]
    turns = [{"tools": [{"name": name, "input": given}]} for name, given in calls]
    turns[0]["text"] = REASON
    env = {k: v for k, v in os.environ.items() if k.startswith(("GITSENTRY_", "XDG_", "PATH"))}
    script = {"turns": [*turns, {"text": "It is split."}], "env": env, "prompt": "Split the ledger"}
    (file := Path.home() / "script.json").write_text(json.dumps(script))
    repo.drive("other_agents", tool(host), repo.path, file, "--home", Path.home())
    for importing in (not live, True):
        if importing:
            assert repo.json("import", "--sessions")["unknown_lines"] == 0
        (session,) = read.sessions(repo.project())
        assert (session.tokens, session.turns) == (SPENT[host], 3)
        assert (session.prompts, session.calls) == (1, 2)
        (hit,) = recall(repo.project(), "why does the parser lock it?", kinds="exchange")
        assert hit.text == f"Asked: Split the ledger\n\n{REASON}\nIt is split.\nCommitted: Split"
        assert (hit.record.session, hit.record.files) == (session.id, ("ledger.txt",))
