"""Readers of outside input, fed real samples with random damage."""

import copy
import io
import json
import random
import sys
from contextlib import suppress

import pytest

from gitsentry.base.errors import SentryError
from gitsentry.brain.verify import verify
from gitsentry.hosts import agent_hook
from gitsentry.recorder.read import sessions
from gitsentry.sync import bundle
from tests.sandbox import ROOT
from tests.session.agent import Agent
from tests.sync.test_bundle import drafted

PAYLOADS = ROOT / "tests/payloads"
ODD = [None, True, -1, 0, 1e308, 10**30, "", " ", "\0", "\ud800", "\x1b[2J", "../..", "x" * 70_000]
ODD += [[], {}, [None], [[]], {"": None}, {"type": "text"}, "9999-99-99", "$(", "'"]


def reshaped(value, rng):
    """A copy with one part replaced or left out."""
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.1:
        return copy.deepcopy(rng.choice(ODD))
    value = copy.copy(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.15:
        del value[key]
    else:
        value[key] = reshaped(value[key], rng)
    return value


def damaged(data, rng):
    start = rng.randrange(len(data))
    end = start + rng.choice([0, 1, 1, 9, len(data)])
    return data[:start] + rng.choice([b"", rng.randbytes(1), data[start:end] * 2]) + data[end:]


def damaged_lines(samples, rng):
    lines = [json.dumps(reshaped(s, rng) if rng.random() < 0.3 else s).encode() for s in samples]
    data = b"\n".join(lines) + b"\n"
    return damaged(data, rng) if rng.random() < 0.3 else data


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "cursor", "copilot", "opencode"])
def test_a_hook_always_answers_and_never_allows(repo, host, monkeypatch, capsys):
    rng = random.Random(host)
    monkeypatch.chdir(repo.path)
    samples = [json.loads(path.read_text()) for path in sorted(PAYLOADS.glob("*.json"))]
    for _ in range(300 if host == "claude" else 60):
        here = {"cwd": str(repo.path), "transcript_path": str(repo / "none.jsonl")}
        raw = json.dumps(reshaped(rng.choice(samples) | here, rng)).encode()
        raw = damaged(raw, rng) if rng.random() < 0.1 else raw
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        assert agent_hook.run(host, []) == 0
        reply = json.loads(capsys.readouterr().out or "{}")
        assert '"allow"' not in json.dumps(reply)
    assert repo.git("status", "--porcelain") == ""
    assert verify(repo.project().ledger).ok
    for command in ("sessions", "stats", "checkpoints", "log", "handoff"):
        repo.json(command)


def test_a_transcript_never_fails_a_hook(repo):
    rng = random.Random(1)
    lines = (PAYLOADS / "transcript_sample.jsonl").read_text().splitlines()
    for n in range(120):
        agent = Agent(repo, f"s{n}")
        samples = [json.loads(line.replace('"msg_', f'"msg_{n}')) for line in lines]
        agent.transcript.write_bytes(damaged_lines(samples, rng))
        agent.bash("true")
    found = sessions(repo.project())
    assert any(session.turns for session in found)
    assert all(session.input_tokens >= 0 and (session.cost or 0) >= 0 for session in found)
    repo.json("stats")


def test_an_import_is_whole_or_refused(repo, tmp_path):
    from click.testing import CliRunner

    from gitsentry.cli.main import cli

    rng, file, outcomes = random.Random(2), tmp_path / "records.jsonl", set()
    repo.git("config", "sentry.model.name", "none")
    first = repo.json("remember", "Use pnpm", "--must-apply", "-f", "src/app.py", "-t", "tools")
    repo.sentry("remember", "Use bun", "--supersedes", first["id"], "--valid-until", "2099-01-01")
    repo.sentry("handoff", "-m", "Switch to bun")
    repo.sentry("attempt", "build", "3")
    samples = [json.loads(line) for line in repo.sentry("export").stdout.splitlines()]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(repo.path)
        for n in range(200):
            fresh = [sample | {"id": f"{sample['id']}-{n}"} for sample in samples]
            file.write_bytes(damaged_lines(fresh, rng))
            before = repo.project().ledger.journal.lines(), repo.project().store.brain_tip()
            error = CliRunner().invoke(cli, ["import", str(file)]).exception
            outcomes.add(error is None)
            if error:
                assert isinstance(error, SentryError), file.read_text()[:2000]
                ledger = repo.project().ledger
                assert (ledger.journal.lines(), ledger.store.brain_tip()) == before
    assert outcomes == {True, False}
    assert repo.json("verify")["ok"]
    for command in (["recall", "bun"], ["route", "use bun"], ["log"], ["counters"], ["gc"]):
        repo.json(*command)
    assert "Could not check" not in repo.sentry("wake", code=None).stdout


def test_a_bundle_is_read_as_written_or_refused():
    rng = random.Random(3)
    draft, _ = drafted([["one", "two"], ["three"]])
    data = bundle.write({"brain": "b"}, draft.runs)
    whole, opened = bundle.read(data), 0
    for _ in range(3000):
        with suppress(ValueError):
            assert bundle.read(damaged(data, rng)) == whole
            opened += 1
    assert 0 < opened < 3000
