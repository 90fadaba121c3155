import base64
import random
import re
from typing import get_args

import pytest

from benchmarks.secrets_corpus import corpus
from gitsentry.detect import engine
from gitsentry.detect.detectors.table import DETECTORS
from gitsentry.detect.redaction import redact
from gitsentry.detect.rules import exceptions, shape
from gitsentry.detect.rules.code import DANGERS
from gitsentry.detect.rules.formats import FORMATS
from gitsentry.detect.rules.named import NAMED
from gitsentry.detect.rules.phrases import PHRASES
from gitsentry.detect.rules.triggers import TRIGGERS, Detector
from gitsentry.detect.values import is_stand_in
from gitsentry.ops.audit import dangers_in
from tests.secrets.finding import found_in


def test_every_format_is_found_and_named(make_token):
    assert len(FORMATS) >= 200
    for rule in FORMATS:
        for around in ("{}", 'call("{}");', "line\\n{}\\n", "Use {} now", "\x1b[1m{}\x1b[0m"):
            token = make_token(rule)
            hits = engine.find(around.format(token).encode())
            assert [(hit.rule, hit.value) for hit in hits] == [(rule, token)], around


def test_no_format_is_found_when_it_is_filled_with_one_character():
    for rule, form in FORMATS.items():
        for filler in "x0":
            parts = shape.parts(form)
            token = "".join(p.choices[0] if p.choices else filler * p.least for p in parts)
            assert not engine.find(token.encode()), rule


def test_every_named_format_is_found_by_its_name():
    rng = random.Random(3)
    for rule, (word, form) in NAMED.items():
        value = shape.example(form, rng)
        assert found_in(f"{word.upper()}_API_KEY={value}\n", ".env") == [(1, rule)]
        assert not found_in(f"{word.upper()}_BUILD={value}\n", ".env")


@pytest.mark.parametrize("phrase", PHRASES, ids=lambda phrase: phrase.example)
def test_every_phrase_finds_its_example(phrase):
    value = "Hollow" + "Oak_71x"
    if phrase.expects in ("key", "user", "anything"):
        value = shape.example("<b32:43>", random.Random(1))
    elif phrase.expects == "grouped":
        value = " ".join(("qzvk", "wjxp", "hgtz", "bqmf"))
    elif phrase.expects == "words":
        value = "oak river lamp tiger cloud pencil orbit salad winter maple frog violin"
    elif phrase.expects == "basic":
        value = base64.b64encode(f"ops:{value}".encode()).decode()
    text = phrase.example.replace("@@", value, 1)
    assert [hit.rule for hit in engine.find(text.encode())] == [phrase.rule]
    assert value not in redact(text)
    assert not engine.find(phrase.example.replace("@@", "${SECRET}", 1).encode())


@pytest.mark.parametrize("danger", DANGERS, ids=lambda danger: danger.rule)
def test_dangerous_code(danger):
    for line in danger.bad:
        found = dangers_in(f"\n{line}\n# {line}\n".encode(), "a.py")
        assert (2, danger.rule) in [(w.line, w.rule) for w in found], line
        assert {weakness.line for weakness in found} == {2}
    for line in danger.good:
        assert not dangers_in(line.encode(), "a.py"), line


def test_the_benchmark_corpus():
    results = [(bool(case.secret), bool(found_in(case.content, case.path))) for case in corpus(11)]
    assert results.count((False, True)) <= 6 and results.count((True, False)) <= 6


def test_the_table_of_cases():
    """Each line of cases.txt is + or -, a file name, and content. ~ is taken out of it."""
    rng = random.Random(5)
    wrong = []
    with open(__file__.replace("test_rules.py", "cases.txt"), encoding="utf-8") as file:
        for line in file:
            sign, path, text = line.rstrip("\n").split(" ", 2)
            text = text.replace("~", "").replace("\\n", "\n")
            text = re.sub(r"<(?:\w+:\d+|uuid)>", lambda m: shape.example(m[0], rng), text)
            if bool(found_in(text + "\n", path)) != (sign == "+"):
                wrong.append(line)
    assert not wrong, "".join(wrong)


def test_every_exception_excuses_its_examples():
    tables = [
        table
        for name, table in vars(exceptions).items()
        if isinstance(table, dict) and name.isupper()
    ]
    assert len(tables) == 7
    for reason, (pattern, *examples) in (row for table in tables for row in table.items()):
        assert examples, reason
        for example in examples:
            assert re.search(pattern, example) and is_stand_in(example), reason
            assert not found_in(f"API_TOKEN='{example}'\n", ".env"), reason


def test_every_trigger_has_its_detector():
    assert set(TRIGGERS) == set(DETECTORS) == set(get_args(Detector))
