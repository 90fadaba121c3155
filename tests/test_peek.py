import argparse
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base.errors import SentryError
from gitsentry.code.outline import outline
from gitsentry.ops.code import peek


def test_an_outline_of_a_real_file_is_a_fraction_of_it(repo):
    source = Path(argparse.__file__).read_text()
    repo.write({"big.py": source})
    shown = peek(repo.project(), "big.py")
    assert len(shown) < 0.15 * len(source)
    row = next(row for row in shown.splitlines() if "def parse_known_args" in row)
    start, end = map(int, row.split()[0].split("-"))
    assert "def parse_known_args" in peek(repo.project(), "big.py", start=start, end=end)


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.ts", "export class Cart {\n  total(): number {\n    if (x) {\n", [1, 2]),
        ("a.js", "const load = async (id) => {\n  call(id);\n", [1]),
        ("a.go", "func (s *Server) Run() error {\n\tfor _, x := range y {\n", [1]),
        ("a.rs", "pub(crate) fn parse(text: &str) {\n    let x = 1;\n", [1]),
        ("a.c", "static int parse(char *text)\n{\n  free(text);\n", [1]),
        ("a.md", "# Title\n```\n# comment\n```\n## Part\n", [1, 5]),
        ("a.yml", "jobs:\n  test:\n    - one\n", [1, 2]),
        ("broken.py", "def half(:\n  pass\nclass Fine:\n", [1, 3]),
    ],
)
def test_outlines_by_language(name, text, lines):
    assert [mark.line for mark in outline(name, text.splitlines())] == lines


def test_ranges_and_matches_are_bounded(repo):
    repo.write({"log.txt": "".join(f"line {n} {'x' * 500}\r\n" for n in range(1, 3001))})
    project = repo.project()
    assert peek(project, "log.txt", pattern=r"^line 29\d9 ").count("\n") == 10
    whole = peek(project, "log.txt", start=1, end=3000)
    assert len(whole) < 10_200
    assert "continues at line" in whole
    with pytest.raises(SentryError, match="lines 1 to 3000"):
        peek(project, "log.txt", start=4000)
    assert "pattern" in repo.sentry("peek", "log.txt", "--pattern", "(", code=2).stderr


@given(
    st.sampled_from(["a.py", "a.java", "a.json", "a.md"]), st.text('abf n(){}:#\n"=>', max_size=200)
)
def test_marks_lie_in_the_file_in_order(name, text):
    numbers = [mark.line for mark in outline(name, text.split("\n"))]
    assert numbers == sorted(numbers)
    assert all(1 <= number <= text.count("\n") + 1 for number in numbers)
