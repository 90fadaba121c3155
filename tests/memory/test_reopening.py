from pathlib import Path

import pytest

from gitsentry.base.errors import SentryError
from gitsentry.memory.facts import must_apply
from gitsentry.memory.remember import remember
from gitsentry.ops.proposals import approve, proposals, reject, reopen


@pytest.fixture
def id(repo):
    for _ in range(3):
        remember(repo.project(), "Edited a migration that had run", kind="violation")
    return proposals(repo.project())[0].id


def test_each_verdict_can_be_taken_back_and_given_again(repo, id):
    project = repo.project()
    for decide in (reject, approve, reject):
        decide(project, id)
        assert proposals(project) == []
        reopen(project, id)
        assert [p.id for p in proposals(project)] == [id] and must_apply(project) == []
    with pytest.raises(SentryError, match="no decided proposal"):
        reopen(project, id)


def test_a_draft_goes_with_its_approval_unless_it_was_edited(repo, id):
    draft = Path(approve(repo.project(), id, becomes="skill").path)
    assert reopen(repo.project(), id).path == str(draft) and not draft.parent.exists()
    approve(repo.project(), id, becomes="skill")
    draft.write_text("my own steps")
    assert not reopen(repo.project(), id).path and draft.read_text() == "my own steps"
