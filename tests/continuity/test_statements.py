import pytest

from gitsentry.continuity.statements import corrections_in, facts_in, rules_in

RULES = """Remember that the staging database listens on port 5433.
remember: invoices are rounded half to even
Please remember to run the migrations before deploying.
Can you remember that we deploy from the release branch?
From now on, write commit messages in the imperative.
use tabs in Go files from now on
Going forward, every endpoint needs a rate limit.
Always use pnpm in this repo.
ok, and never push to main
Never edit the files under gen/, they are generated.
We never mock the database in integration tests.
You should always pass --frozen-lockfile in CI.
In this project, always address the user as "you".
Don't ever run terraform apply yourself.
Whenever you change the schema, regenerate the client.
Before committing, always run make lint.
Next time, ask before deleting a branch.
For future reference, the VPN is needed to reach the registry.
Keep in mind that the API must stay compatible with Python 3.9.
New rule: no default exports.
Ab jetzt schreibst du Kommentare auf Deutsch.
请记住我们只用 pnpm"""
REQUESTS = """never mind, carry on
Never seen that error before
always getting a 404 on the second request
it always fails on the first run
Always show the sidebar on wide screens.
The button should never be disabled.
we never implemented the retry
Do you remember what we did yesterday?
remember when we fixed the login bug?
I remember that it used to work
Remember me should keep the user logged in for a month
remember to commit when you're done
always use the second option for now
Should we always use transactions from now on?
we might need more shards going forward
In the future we could add a dark theme.
Whenever you click the logo, it scrolls to the top.
do not commit that file
save the output for future reference
> Always run the linter first."""


@pytest.mark.parametrize("text", RULES.splitlines())
def test_a_rule_is_kept_in_the_users_words(text):
    assert rules_in(f"Fix the login form.\r\n{text}\r\nThen stop.") == [text]
    assert corrections_in(text) == facts_in(text) == []


@pytest.mark.parametrize("text", REQUESTS.splitlines())
def test_a_request_is_no_rule(text):
    assert rules_in(text) == []


def test_remember_that_points_to_its_neighbour():
    fact = "The CDN caches pages for an hour."
    assert rules_in(f"Fix it. {fact} Remember that.") == [fact]
    assert rules_in(f"Remember this:\n{fact}") == [fact]
    assert rules_in("Remember that.") == []


def test_what_was_pasted_is_not_the_users_rule():
    rule = "Always validate input on the server."
    assert rules_in(f"What is this?\n```\n{rule}\n```") == []
    plan = "Implement this plan:\n\n# Plan\n" + f"{rule}\n\n" * 60
    assert rules_in(plan) == []
    assert rules_in(f"Look at this log\n{'a line of the log' * 200}\n\n{rule}") == [rule]


def test_corrections_and_facts():
    for text in (
        "No, use pnpm instead.",
        "we use vitest, not jest",
        "Stop adding docstrings to tests",
    ):
        assert corrections_in(text) == [text]
    for text in ("no, the other one", "use the blue one", "stop the server", "why not use jest?"):
        assert corrections_in(text) == []
    assert facts_in("Btw, the API runs on port 8081. Restart it.") == ["the API runs on port 8081."]
    assert facts_in("the build is still failing on main") == []


@pytest.mark.parametrize("piece", ["ok ", "a", "<a>", "no, ", "if x, ", "the a ", "\n", "`"])
def test_a_long_and_repetitive_prompt_holds_nothing(piece):
    for size in (390, 1400, 1_000_000):
        text = piece * (size // len(piece)) + " ever"
        assert rules_in(text) == corrections_in(text) == []
