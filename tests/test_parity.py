"""An operation gives the same answer through every interface that offers it."""

import pytest

from tests.parity import knowledge, work

CASES = [*work.CASES, *knowledge.CASES]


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
