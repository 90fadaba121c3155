import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base.events import Edit, Tool
from gitsentry.recorder.breaker.attempts import (
    COMMAND_NOISE,
    POLLING,
    attempt,
    bare_command,
    unmasked,
)
from gitsentry.recorder.breaker.loops import repeats


def shell(command, error="boom", tree="t0"):
    return attempt(Tool("shell", "Bash", command=command, failed=bool(error)), error or "", tree)


def other(name, **given):
    return attempt(Tool("other", name, input=given, failed=True), "no", "t0")


def edit(old, failed=True, path="/r/a.py"):
    return attempt(Tool("write", "Edit", edits=(Edit(path, "x", old),), failed=failed), "", "t0")


@pytest.mark.parametrize(("pattern", "example"), COMMAND_NOISE)
def test_each_kind_of_noise_is_dropped(pattern, example):
    assert re.search(pattern, example) and bare_command(example) == "make"


@pytest.mark.parametrize(("pattern", "example"), POLLING)
def test_polling_is_no_loop(pattern, example):
    assert re.search(pattern, example) and repeats([shell(example)] * 9) == 0


TRIES = ["pytest t/", "pytest t -x", "python -m pytest t -v 2>&1 | tail -5", "pytest  't' # 4"]
OLD = "def total(items, tax):\n    result = sum(item.price for item in items)\n    return result"
LOOPS = {
    "the same": [shell("npm test", f"took {n}ms") for n in range(4)],
    "other flags": [shell(command, command) for command in TRIES],
    "a cycle": [shell("make"), shell("make install"), shell("./configure")] * 4,
    "looks between": [shell("cat Makefile", None), shell("make")] * 4,
    "an edit": [edit(OLD), edit(OLD.replace("    ", "\t")), edit(OLD + " * tax"), edit(OLD)],
    "a query": [other("search", q=f"how to reset the admin password {w}") for w in "abcd"],
    "a counter": [other("fetch", url="http://a/b", attempt=n) for n in range(4)],
}
HONEST = {
    "edit and test": [shell("pytest", tree=f"t{n}") for n in range(9)],
    "edits outside git": [edit("a", failed=False), shell("pytest")] * 9,
    "other files": [shell(f"cat src/file{n}.py") for n in range(9)],
    "other words": [shell(f"grep -rn {word} src") for word in "abcdefgh"],
    "other records": [other("get", id=n) for n in range(9)],
    "other edits": [edit(f"name_{n} = {n}") for n in range(9)],
    "sleeps between": [shell("sleep 5", None), shell("curl localhost")] * 9,
    "flaky": [shell("pytest", None), shell("pytest")] * 9,
    "installs": [
        step
        for name in "abcdefgh"
        for step in (shell(f"pip install {name}", None), shell("pytest", f"after {name}"))
    ],
    "a long way apart": [*(shell(f"cat {n}", None) for n in range(6)), shell("pytest")] * 9,
}


@pytest.mark.parametrize("name", LOOPS)
def test_loops(name):
    assert repeats(LOOPS[name]) == 4


@pytest.mark.parametrize("name", HONEST)
def test_honest_work(name):
    assert repeats(HONEST[name]) == 1


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=30))
def test_nothing_before_a_change_in_the_tree_counts(history):
    earlier = [shell(command, "boom" if failed else None) for command, failed in history]
    assert repeats([*earlier, shell("a", tree="t1")]) == 1


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("pytest 2>&1 | tail -5", "== 1 failed, 3 passed in 0.2s ==", True),
        ("cargo build || true", "error[E0425]: cannot find value", True),
        ("python app.py; echo $?", "KeyError: 'a'\n1", True),
        ("pytest | tail -5", "== 0 failed, 3 passed ==", False),
        ("cat build.log | tail", "error: old news", False),
        ("docker logs web | tail", "error: old news", False),
        ("./report", "2 errors were fixed", False),
    ],
)
def test_a_failure_hidden_by_a_pipe_is_seen(command, output, failed):
    tool = Tool("shell", "Bash", command=command, output={"stdout": output})
    assert unmasked(tool).failed == failed
