"""An operation gives the same answer through every interface that offers it."""

import pytest

from gitsentry.dashboard.queries import QUERIES
from gitsentry.mcp.tools import TOOLS
from tests.parity import changes, knowledge, page, work

CASES = [*work.CASES, *changes.CASES, *knowledge.CASES, *page.CASES]
OFFERED_NOWHERE_ELSE = {("dashboard", "pulse"), ("dashboard", "panels")}


def test_every_tool_and_query_has_a_case():
    offered = {("mcp", tool.__name__) for tool in TOOLS} | {("dashboard", name) for name in QUERIES}
    compared = {(way.interface, way.name) for case in CASES for way in case.ways}
    assert offered - compared == OFFERED_NOWHERE_ELSE


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_interface_gives_the_same_answer(case, repo, monkeypatch):
    monkeypatch.setenv("GITSENTRY_MODEL_DOWNLOAD", "false")
    monkeypatch.chdir(repo.path)
    case.prepare(repo)
    answers = []
    for way in case.ways:
        case.before_each(repo)
        answers.append(way.part(way.ask(repo)))
        assert answers[-1] == answers[0], f"{way.interface} {way.name} differs"
    assert len(answers) > 1
    assert case.expect(answers[0]), answers[0]
