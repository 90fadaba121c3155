import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base.dates import boundary, stored_time
from gitsentry.base.errors import SentryError
from gitsentry.base.patterns import covers, matches
from gitsentry.config.setting import strings
from gitsentry.guard.permissions import check_path
from gitsentry.secrets.findings import Policy

NAMES = st.sampled_from(["a", "b", "ab", "a.py", ".env"])
PARTS = st.sampled_from(["a", "b", "*", "**", "a*", "*.py", "?", "[ab]", ".env"])


@given(st.lists(PARTS, min_size=1, max_size=3), st.sampled_from(["", "/"]), st.data())
def test_patterns_mean_what_git_means(repo, parts, before, data):
    pattern = before + "/".join(parts) + data.draw(st.sampled_from(["", "/"]))
    paths = data.draw(st.sets(st.lists(NAMES, min_size=1, max_size=4).map("/".join), min_size=8))
    (repo / ".gitignore").write_text(pattern + "\n")
    assert {path for path in paths if covers(pattern, path)} == repo.project().repo.ignored(
        [*paths]
    )


def test_braces_exceptions_case_and_slashes():
    patterns = strings("*.{pem,k{ey,dbx}}, !Public/, src\\gen, app/[id]/*")
    inside = ["a/b.PEM", "x.kdbx", "src/gen/a.c", "app/[id]/page.tsx"]
    assert all(matches(patterns, path) for path in inside)
    assert not any(matches(patterns, path) for path in ["public/a.pem", "a.k", "lib/src/gen/a.c"])


def test_every_list_of_paths_reads_them_alike(repo):
    for key in ("permissions.write.deny", "secrets.ignore"):
        repo.sentry("config", key, "*.{pem,key},docs/")
    project = repo.project()
    for path, listed in {"a/b.key": True, "docs/x.md": True, "b.keys": False}.items():
        assert bool(check_path(project, path, "write")) == Policy(project).ignores(path) == listed


def test_hostile_patterns_end():
    assert not covers("**/" * 200 + "*a" * 200 + "b", "/".join(["a" * 250] * 15))
    with pytest.raises(SentryError, match="alternatives"):
        covers("{a,b}" * 40, "a")


def test_a_time_with_no_zone_is_local(repo, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        assert stored_time("2026-03-31 09:00") == "2026-03-31T00:00:00.000Z"
        assert boundary("31 March 2026", end=True) == "2026-03-31T14:59:59.999Z"
        since = time.strftime("%Y-%m-%d %H:%M", time.localtime(time.time() - 120))
        repo.sentry("remember", "Refunds are idempotent")
        assert "idempotent" in repo.sentry("recall", "refunds", "--since", since).stdout
    time.tzset()
