import os

import pytest

from gitsentry.git.loose import write_object
from gitsentry.savepoints import trees
from gitsentry.savepoints.merge import merge
from gitsentry.savepoints.workspace import workspace

TEXT = "".join(f"line {n}\n" for n in range(20))
TOP, BOTTOM = TEXT.replace("line 0", "top"), TEXT.replace("line 19", "bottom")
BOTH = TOP.replace("line 19", "bottom")


def merged(repo, *sides):
    """A side maps a path to its text, or to its mode and text."""
    with workspace(repo.project()) as space:
        store = space.project.store

        def entry(value):
            mode, text = value if isinstance(value, tuple) else ("100644", value)
            objects = os.path.join(store.path, "objects")
            return f"{mode} {write_object(objects, 'blob', text.encode())}"

        def read(found):
            mode, oid = found.split()
            text = store.git.run("cat-file", "blob", oid).decode()
            return text if mode == "100644" else (mode, text)

        made = [trees.build(space.git(), {p: entry(v) for p, v in s.items()}) for s in sides]
        result = merge(space, *made)
        changes = {path: found and read(found) for path, found in result.changes.items()}
        return changes, result.conflicts, {path: read(e) for path, e in result.marked.items()}


@pytest.mark.parametrize(
    ("ours", "theirs", "changes"),
    [
        ({"a": TOP}, {"a": BOTTOM}, {"a": BOTH}),
        ({"a": TOP}, {"a": TOP}, {}),
        ({"b": TOP}, {"a": BOTTOM}, {"b": BOTH}),
        ({"a": TOP}, {"b": BOTTOM}, {"a": None, "b": BOTH}),
        ({"a": TOP}, {"a": ("100755", TEXT)}, {"a": ("100755", TOP)}),
        ({"a": TEXT, "mine": "m"}, {"new\n~é": "\0"}, {"a": None, "new\n~é": "\0"}),
    ],
)
def test_changes_that_fit_together(repo, ours, theirs, changes):
    assert merged(repo, {"a": TEXT}, ours, theirs) == (changes, {}, {})


@pytest.mark.parametrize(
    ("ours", "theirs", "paths", "why"),
    [
        ({"a": "\0one"}, {"a": "\0two"}, ["a"], "binary"),
        ({"a": TOP}, {}, ["a"], "deleted"),
        ({}, {"a": TOP}, ["a"], "deleted"),
        ({"b": TEXT}, {"c": TEXT}, ["a", "b", "c"], "names"),
        ({"d": "file"}, {"d/inner": "inner"}, ["d"], "folder"),
        ({"d/inner": "inner"}, {"d": "file"}, ["d"], "folder"),
        ({"a": TOP}, {"a": ("120000", "target")}, ["a"], "link"),
    ],
)
def test_a_conflict_is_named_and_changes_nothing(repo, ours, theirs, paths, why):
    changes, conflicts, marked = merged(repo, {"a": TEXT}, ours, theirs | {"fine": "f"})
    assert (changes, list(conflicts), marked) == ({"fine": "f"}, paths, {})
    assert why in conflicts[paths[0]]


@pytest.mark.parametrize("base", [{}, {"a": "base\n"}])
def test_lines_that_conflict_come_with_markers(repo, base):
    changes, conflicts, marked = merged(repo, base, {"a": "one\n"}, {"a": "two\n"})
    assert (changes, list(conflicts)) == ({}, ["a"])
    assert marked == {"a": "<<<<<<< here\none\n=======\ntwo\n>>>>>>> there\n"}
