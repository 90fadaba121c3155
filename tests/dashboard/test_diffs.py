import json
import os
import random

import pytest

from gitsentry.dashboard import diffs
from gitsentry.dashboard.page import as_json


@pytest.fixture
def change(repo, save):
    def between(before, after):
        save(before)
        return diffs.diff(repo.project(), save(after))

    return between


def test_the_three_comparisons(repo, save):
    first, second, third = (save({name: "x\n" + name}) for name in "abc")
    repo.write({"d": "unsaved"})

    def paths(id, against):
        return [file.path for file in diffs.diff(repo.project(), id, against).files]

    assert diffs.diff(repo.project(), first).first
    assert paths(second, "previous") == ["b"]
    assert paths(second, "next") == ["c"]
    assert paths(second, "now") == ["c", "d"]
    assert paths(third, "next") == ["d"]


def test_a_token_is_redacted_whether_added_removed_or_near(change, token):
    line = f'client = Client("{token}")\n'
    found = change({"a.py": line, "b.py": line}, {"a.py": line + "x\n", "b.py": "", "c.py": line})
    assert token not in as_json(found)
    assert as_json(found).count("[REDACTED:github-token]") == 3


def test_files_that_are_secrets_and_the_projects_own_formats(repo, change):
    repo.write({".gitsentry.toml": '[[secrets.rules]]\nid = "acme"\npattern = "acme-[0-9]{6}"\n'})
    master = random.Random(1).randbytes(16).hex()
    files = {"api/.env.local": "DOOR=plainword\n", "config/master.key": master}
    shown = as_json(change({}, files | {"a.txt": "use acme-123456\n", ".env.example": "DOOR=demo"}))
    assert "plainword" not in shown and master not in shown and "123456" not in shown
    assert "DOOR=demo" in shown


def test_files_of_every_sort(repo, save):
    save({"old.txt": "same\n" * 9, "run": "x", "crlf": "\ufeffa\r\nb\r\n"})
    (repo / "old.txt").rename(repo / "new.txt")
    (repo / "run").chmod(0o755)
    (repo / "link").symlink_to("run")
    odd = os.fsdecode(b"caf\xe9 \n.txt")
    files = {"image": b"\0\1", "huge": "x" * (diffs.MAX_BYTES + 1), "wide": "y " * 5000, "none": ""}
    id = save(files | {odd: b"caf\xe9", "crlf": "\ufeffa\r\nc\r\n"})
    found = {file.path: file for file in diffs.diff(repo.project(), id).files}
    assert (found["new.txt"].status, found["new.txt"].was) == ("renamed", "old.txt")
    assert "755" in found["run"].note and "binary" in found["image"].note
    assert "too large" in found["huge"].note and found["none"].lines == []
    assert [line.text for line in found["crlf"].lines] == ["a", "b", "c"]
    assert len(found["wide"].lines[0].text) == diffs.MAX_WIDTH + 1
    assert found["link"].lines[0].text == "run"
    assert odd in [file["path"] for file in json.loads(as_json(list(found.values())))]


def test_a_large_change_is_listed_and_opened_a_file_at_a_time(repo, change):
    found = change({}, {f"f{n:03}": f"{n}\n" for n in range(520)} | {"a": "line\n" * 3000})
    assert (found.total, len(found.files)) == (521, diffs.MAX_FILES)
    assert len(found.files[0].lines) == diffs.MAX_LINES and found.files[1].lines is None
    (file,) = diffs.diff(repo.project(), found.point.id, path="f400").files
    assert file.lines == [("+", None, 1, "400", "")]
