import pytest

from gitsentry.base.errors import Refused
from gitsentry.ops.changes import revert
from gitsentry.ops.restore import redo, restore, undo
from tests.changes.conftest import changes


@pytest.mark.parametrize("sign", ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"])
def test_an_agents_shell_cannot_go_back_in_a_file_it_may_not_write(box, ann, monkeypatch, sign):
    ann.bash("echo a >> code.py; echo b > free.txt")
    change = changes(box)[-1]
    box.sentry("config", "permissions.write.deny", "code.py")

    def refused(operation, *args):
        before = box.read("code.py")
        with monkeypatch.context() as shell, pytest.raises(Refused, match=r"code\.py.*deny list"):
            shell.setenv(sign, ann.session)
            operation(box.project(), *args)
        assert box.read("code.py") == before

    refused(revert, [change.id])
    refused(restore, change.before)
    refused(undo)
    assert undo(box.project(), force=True).written == ["code.py"]
    refused(redo)
    redo(box.project(), force=True)
    monkeypatch.setenv(sign, ann.session)
    assert revert(box.project(), [change.id], paths=["free.txt"]).removed == ["free.txt"]
