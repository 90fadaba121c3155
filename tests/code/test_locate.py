import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.code.bags import Bags, Wanted
from gitsentry.code.index import current
from gitsentry.code.locate import locate
from gitsentry.code.overview import CHARS_A_TOKEN, overview
from gitsentry.code.task import read_task


def first(repo, text, **options):
    return locate(current(repo.project()), text, **options)[0]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("refunds have the wrong sign", "shop/billing.py"),
        ("Users see 'the card was declined by its issuer'", "shop/billing.py"),
        ("Cart.checkout is slow", "shop/cart.py"),
        ("use a fresh exchangeRate", "shop/rates.py"),
        ("say when parcels leave the warehouse", "docs/shipping.md"),
        ("add a case for a refund to tests/test_billing.py", "tests/test_billing.py"),
        ("test_refund is flaky", "tests/test_billing.py"),
    ],
)
def test_a_task_leads_to_its_file(shop, text, path):
    assert first(shop, text).path == path


def test_a_result_has_symbols_reasons_and_tests(shop):
    found = first(shop, "`refund` has the wrong sign")
    assert found.symbols[0] == ("refund", 10, 11)
    assert "defines refund" in found.reasons
    assert found.tests == ["tests/test_billing.py"]


@pytest.mark.parametrize(
    "trace",
    [
        'Traceback (most recent call last):\n  File "/srv/app/shop/cart.py", line 10, in checkout\n'
        '  File "/srv/app/shop/rates.py", line 2, in convert\n'
        '  File "/usr/lib/python3/decimal.py", line 9, in mul\nTypeError: unsupported operand',
        "Error: boom\r\n  at convert (C:\\app\\shop\\rates.py:2:5)\r\n"
        "  at checkout (C:\\app\\shop\\cart.py:10:1)",
    ],
)
def test_a_traceback_leads_to_its_innermost_frame_in_the_repository(shop, trace):
    found = first(shop, trace)
    assert (found.path, found.symbols[0].name) == ("shop/rates.py", "convert")
    assert found.reasons[0] == "the task points at line 2"


def test_a_test_belongs_to_the_nearest_file_of_its_name(shop):
    shop.write({"admin/cart.py": "def audit(): pass\n", "tests/admin/test_cart.py": "x = 1\n"})
    assert first(shop, "admin/cart.py").tests == ["tests/admin/test_cart.py"]
    assert first(shop, "shop/cart.py").tests == []


def test_history_knows_words_that_the_code_lacks_across_a_rename(shop):
    id = shop.commit({"shop/rates.py": "def convert(x):\n    return x\n"}, "Stop rounding yen")
    shop.git("mv", "shop/rates.py", "shop/money.py")
    shop.commit({}, "Tidy")
    found = first(shop, "yen are rounded again")
    assert found.path == "shop/money.py"
    assert found.reasons == [f"changed by the similar commit {id[:10]}"]


def test_past_work_and_permissions_have_a_say(shop):
    assert first(shop, "xyzzy", sessions={"shop/cart.py": 1, "gone.py": 1}).path == "shop/cart.py"
    found = first(shop, "refund", allowed=lambda path: path != "shop/billing.py")
    assert found.path == "tests/test_billing.py"


@pytest.mark.parametrize("text", ["xyzzy", "the of", "?!", "\ud800", "a/" * 300_000, "<!--" * 9000])
def test_text_that_matches_nothing_finds_nothing(shop, text):
    assert locate(current(shop.project()), text) == []


@pytest.mark.parametrize("tokens", [30, 60, 1000])
def test_the_map_keeps_to_its_budget(shop, tokens):
    shown = overview(current(shop.project()), tokens, lambda path: True)
    assert len(shown.text) <= tokens * CHARS_A_TOKEN
    assert shown.entries[0].path == "shop/billing.py"
    assert "shop/billing.py: charge, refund" in shown.text


@given(st.text("ab_./\\:1(`\n <!-é", max_size=80))
def test_any_text_can_be_read_as_a_task(text):
    task = read_task(text)
    assert set(task.sequence.tolist()) == set(task.terms)
    assert all(mention.path in text for mention in task.paths)


@given(st.lists(st.sets(st.integers(1, 9))), st.sets(st.integers(1, 9)))
def test_bags_find_what_sets_would(sets, asked):
    bags = Bags([np.array(sorted(some), np.uint32).tobytes() for some in sets])
    wanted = Wanted(dict.fromkeys(asked, 1.0))
    found = bags.find(wanted)
    pairs = set(zip(found.bag.tolist(), wanted.hashes[found.which].tolist(), strict=True))
    assert pairs == {(n, hash) for n, some in enumerate(sets) for hash in some & asked}
