"""The story that the feature is for, under the real Claude Code client."""

import sys

from tests.sandbox import bash

PRICES = """\
RATE = 0.2


def net(price):
    return price


def tax(price):
    return price * RATE


def label(price):
    return f"price: {price}"
"""
TESTS = """\
import unittest

import prices


class Prices(unittest.TestCase):
    def test_net(self):
        self.assertEqual(prices.net(price=10), 10)

    def test_tax(self):
        self.assertEqual(prices.tax(price=10), 2)

    def test_label(self):
        self.assertEqual(prices.label(10), "price: 10")
"""
RUN_TESTS = f"{sys.executable} -B -m unittest"


def tool(name, text, **arguments):
    return {"text": text, "tools": [{"name": name, "input": arguments}]}


def test_a_bad_sed_goes_and_two_good_edits_stay_and_can_be_explained(repo):
    repo.commit({"prices.py": PRICES, "test_prices.py": TESTS})
    repo.sentry("init", "--agent", "claude")
    repo.commit({}) if repo.git("status", "--porcelain") else None
    reason = "The rate rose to 25% in January, so the tests will follow later."
    turns = [
        bash("sed -i s/price/cost/g prices.py", text="Renaming it everywhere."),
        tool("Read", "Reading it.", file_path="{repo}/prices.py"),
        tool(
            "Edit",
            reason,
            file_path="{repo}/prices.py",
            old_string="RATE = 0.2",
            new_string="RATE = 0.2\nNEXT_RATE = 0.25",
        ),
        tool("Write", "And a note.", file_path="{repo}/NOTES.md", content="Rates change.\n"),
        bash(RUN_TESTS),
        {"text": "Three tests fail."},
    ]
    report = repo.claude(turns, prompts=["Rename price and add next year's rate"])
    assert report["turns_left"] == 0
    assert "FAILED" in repo.run(*RUN_TESTS.split(), code=1).stderr
    repo.write({"prices.py": "# Checked by hand\n" + repo.read("prices.py")})

    by_hand, note, edit, sed = repo.json("changes")[:4]
    assert (by_hand["session"], sed["summary"]) == (None, "sed -i s/price/cost/g prices.py")
    assert note["session"] == edit["session"] == sed["session"] is not None
    repo.sentry("revert", sed["id"])
    repo.run(*RUN_TESTS.split())
    kept = PRICES.replace("RATE = 0.2\n", "RATE = 0.2\nNEXT_RATE = 0.25\n")
    assert repo.read("prices.py") == f"# Checked by hand\n{kept}"

    repo.sentry("commit", "--session", sed["session"], "-m", "Add next year's rate")
    assert repo.git("show", "HEAD:prices.py") + "\n" == kept
    assert [line["line"] for line in repo.json("blame", "prices.py") if line["session"]] == [3]
    why = repo.json("why", "prices.py:3")
    assert why["prompt"] == "Rename price and add next year's rate"
    assert why["explanation"].startswith(reason)
    assert (why["session"], why["commit"]) == (sed["session"], repo.git("rev-parse", "HEAD"))
    assert "failed" in why["tests"][0] and why["model"]
