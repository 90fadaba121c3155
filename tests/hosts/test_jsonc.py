import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.hosts.setup import jsonc

words = st.sampled_from(["a", "b", "hooks", "//", "/*", 'q"\\', "é", ","])
values = st.recursive(
    st.none() | st.integers(2, 5) | words,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(words, inner, max_size=4),
    max_leaves=12,
)
objects = st.dictionaries(words, values, max_size=4)
gaps = st.sampled_from(["", " ", "\n", "\r\n\t", " // note, }\n", "/* note ] */", "\n// note\n  "])


def scribble(draw, value):
    """`value` as a person might type it."""
    if not isinstance(value, dict | list):
        return draw(gaps) + json.dumps(value) + draw(gaps)
    if isinstance(value, dict):
        ends = "{}"
        items = [f"{scribble(draw, k)}:{scribble(draw, v)}" for k, v in value.items()]
    else:
        ends, items = "[]", [scribble(draw, item) for item in value]
    trailing = "," * (bool(items) and draw(st.booleans()))
    return draw(gaps) + ends[0] + ",".join(items) + trailing + draw(gaps) + ends[1] + draw(gaps)


@given(objects, objects, st.data())
def test_any_document_can_be_changed_into_any_other(old, new, data):
    text = scribble(data.draw, old)
    assert jsonc.loads(text) == old
    assert jsonc.update(text, old) == text
    assert jsonc.loads(jsonc.update(text, new)) == new


@given(objects, values, st.data())
def test_adding_and_removing_a_key_keeps_every_comment(old, value, data):
    text = scribble(data.draw, old)
    grown = jsonc.update(text, old | {"ours": value})
    assert grown.count("note") == jsonc.update(grown, old).count("note") == text.count("note")


@given(objects, objects, st.sampled_from([None, 2, 4, "\t"]))
def test_strict_json_stays_strict(old, new, indent):
    assert json.loads(jsonc.update(json.dumps(old, indent=indent), new)) == new


@pytest.mark.parametrize("text", ['{"a" 1}', '{"a": 1 "b": 2}', "{a: 1}", "{} x", "{", "[" * 999])
def test_what_is_not_json_is_refused_with_its_line(text):
    with pytest.raises(ValueError, match="line 1"):
        jsonc.loads(text)
