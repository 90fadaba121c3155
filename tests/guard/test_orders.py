import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base.errors import SentryError
from gitsentry.base.patterns import covers
from gitsentry.ops.orders import check_rules
from gitsentry.orders import patterns, propose
from gitsentry.orders.lint import lint
from gitsentry.orders.prose import Sentence
from gitsentry.orders.rule import declared
from tests.session.agent import Agent

POLICY = r"""
[[rules]]
name = "generated"
forbid_paths = ["gen/"]
exclude = ["README.md"]
why = "Run make gen."
[[rules]]
name = "no-debug"
forbid_pattern = '\bbreakpoint\(\)$'
paths = ["*.py"]
[[rules]]
name = "docs"
when_changed = "src/api.py"
also_change = "docs/"
[[rules]]
name = "subject"
message_pattern = '^(feat|fix): '
forbid_message = '(?i)^wip'
[[rules]]
name = "branch"
forbid_branches = ["release/*"]
"""


@pytest.fixture
def ruled(repo):
    repo.commit({".gitsentry.toml": POLICY, "old.py": "breakpoint()\r\nx = 1\r\n", "gen/a.py": ""})
    return repo


def refusal(repo, tool, **given):
    agent = Agent(repo)
    agent.send("PreToolUse", tool_name=tool, tool_input=given)
    return "\n".join(agent.answer.reasons)


def broken(repo, **options):
    return [(v.rule, v.path, v.line) for v in check_rules(repo.project(), **options).violations]


def findings(repo, text, name="CLAUDE.md"):
    repo.write({name: text})
    return [(finding.kind, finding.line) for finding in lint(repo.project())]


def test_writes_are_refused_by_any_route(ruled, monkeypatch):
    (ruled / "alias").symlink_to("gen/a.py")
    for path in ("gen/b.py", "src/../gen/b.py", "alias"):
        assert "Run make gen." in refusal(ruled, "Write", file_path=path, content="x")
    for command in ("cd gen && echo x > b.py", "rm -r gen", "mv gen/*.py src", "git rm gen/a.py"):
        assert "generated" in refusal(ruled, "Bash", command=command)
    assert "a.py:1" in refusal(ruled, "Bash", command="cat > a.py <<E\nbreakpoint()\nE")
    assert "old.py:2" in refusal(
        ruled, "Edit", file_path="old.py", old_string="x = 1", new_string="breakpoint()"
    )
    assert ruled.project().catalog.find(kinds=["block"])[0].data["rules"] == ["no-debug"]
    monkeypatch.setenv("GITSENTRY_LEVEL", "2")
    assert not refusal(ruled, "Write", file_path="gen/b.py", content="x")


def test_what_breaks_no_rule_goes_ahead(ruled):
    assert not refusal(ruled, "Write", file_path="gen/README.md", content="breakpoint()")
    assert not refusal(ruled, "Write", file_path="old.py", content="y = 2\nbreakpoint()\n")
    assert not refusal(ruled, "Bash", command="rm -rf gen/cache *.py; git rm --cached gen/a.py")
    assert not refusal(ruled, "Bash", command="grep 'breakpoint()' gen/a.py")


def test_commits_under_real_hooks(ruled):
    def commit(*args, code=1, **options):
        ruled.git("add", "-A")
        return ruled.run("git", "commit", *args, code=code, **options).stderr

    ruled.sentry("init")
    ruled.write({"src/api.py": "x = 1\n"})
    assert "src/api.py changed without docs/" in commit("-m", "feat: api")
    ruled.write({"docs/api.md": "x"})
    assert "does not match" in commit("-m", "Add the api")
    commit("-m", "feat: api", "--date", "2020-01-01T00:00:00Z", code=0)
    ruled.write({"src/api.py": "x = 2\n"})
    commit("--amend", "--no-edit", code=0)
    ruled.git("switch", "-qc", "release/1")
    assert "may not be made on release/1" in commit("--allow-empty", "-m", "fix: x")
    commit("--allow-empty", "-m", "fix: x", env={"GITSENTRY_ORDERS_SKIP": "branch"}, code=0)
    assert ruled.project().catalog.find(kinds=["override"])[0].data["rules"] == ["branch"]


def test_check_reads_the_version_that_was_asked_for(ruled):
    ruled.write({".gitattributes": "*.py -diff", "new.py": "\ufeffx\r\nbreakpoint()\r\n"})
    ruled.git("mv", "old.py", "moved.py")
    ruled.git("add", "-A")
    ruled.write({"new.py": "", "gen/b.py": ""})
    assert broken(ruled, staged=True) == [("no-debug", "new.py", 2)]
    assert broken(ruled) == [("generated", "gen/b.py", 0)]
    assert broken(ruled, everything=True) == [("no-debug", "moved.py", 1)]
    ruled.git("commit", "-m", "WIP")
    assert [rule for rule, *_ in broken(ruled, commits="HEAD~..")] == ["no-debug", *["subject"] * 2]


def test_what_was_not_checked_is_never_passed(ruled):
    ruled.write({"AGENTS.md": "- Never edit `vendor/`.\n- Keep functions small.\nIt is a shop.\n"})
    report = ruled.json("rules", "check")
    assert report["passed"] == ["generated", "no-debug", "docs", "branch"]
    assert list(report["skipped"]) == ["subject"]
    assert report["proposed"][0]["rule"]["forbid_paths"] == ["vendor/"]
    assert [order["text"] for order in report["unchecked"]] == ["Keep functions small."]
    ruled.sentry("rules", "propose", "--write")
    ruled.write({"vendor/x.c": ""})
    report = ruled.json("rules", "check", code=1)
    assert not report["proposed"] and report["violations"][0]["path"] == "vendor/x.c"
    assert ruled.read(".gitsentry.toml").startswith(POLICY)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("forbid_path = 'x'", "'forbid_path' is not one of"),
        ("forbid_paths = '../x'", "inside the repository"),
        ("forbid_pattern = '(?<!x)y'", "without lookaround"),
        ('forbid_pattern = "\\bx"', "single quotes"),
        ("forbid_pattern = '((a{999}){999}){999}'", "regular expression"),
        ("when_changed = 'x'", "go together"),
        ("message_pattern = 'fix:\u00a0'", "no-break"),
        pytest.param(f"forbid_paths = {list('ab' * 1000)}", "limit of 2,000", id="many"),
    ],
)
def test_a_bad_rule_is_named_and_the_others_still_hold(ruled, table, said):
    ruled.write({".gitsentry.toml": f"{POLICY}[[rules]]\n{table}"})
    assert said in declared(ruled.project())[1][0]
    assert refusal(ruled, "Write", file_path="gen/b.py", content="")
    with pytest.raises(SentryError, match="number 6"):
        check_rules(ruled.project())


def test_backtracking_patterns_cannot_hang_a_hook(repo):
    policy = f"[[rules]]\nforbid_pattern = '(a+)+$'\nforbid_paths = '{'*a' * 30}b'"
    repo.write({".gitsentry.toml": policy})
    start = time.process_time()
    assert not refusal(repo, "Write", file_path="a" * 200, content="a" * 100_000 + "!")
    assert time.process_time() - start < 10


@given(st.lists(st.sampled_from([b"", b"  bad", b"ok", b"x" * 20_000, b"y" * 40_000 + b"bad"])))
def test_windows_find_the_same_lines_as_a_plain_search(lines):
    found = patterns.matching_lines(r"\s*bad$", b"\n".join(lines), patterns.Deadline(10))
    assert [n for n, _ in found] == [n for n, line in enumerate(lines, 1) if b"bad" in line]


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("*.lock", "a/uv.lock", "uv.lock.txt"),
        ("/gen", "gen/a/b", "x/gen/a"),
        ("src/*.py", "src/a.py", "src/x/a.py"),
        ("src/**/*.{ts,tsx}", "src/a.tsx", "src/a.js"),
        ("app/[id]/", "app/[id]/page.tsx", "app/x/page.tsx"),
        (".\\docs\\api", "docs/api/é.md", "docs/apis"),
    ],
)
def test_globs(glob, inside, outside):
    assert covers(glob, inside) and not covers(glob, outside)


@pytest.mark.parametrize("phrasing", propose.PHRASINGS, ids=lambda phrasing: phrasing.example)
def test_each_phrasing_proposes_a_rule_for_its_example(phrasing):
    assert propose.rule_for(Sentence("CLAUDE.md", 1, phrasing.example)).why == phrasing.example


@pytest.mark.parametrize(
    "text",
    [
        "Never edit `gen/` unless you are asked to.",
        "Never use `git push --force`.",
        "Do not change behaviour.",
        "Don't use Conventional Commits.",
        "Never use `print` in library code.",
    ],
)
def test_orders_that_need_judgement_are_not_proposed(text):
    assert propose.rule_for(Sentence("CLAUDE.md", 1, text)) is None


def test_a_plain_word_is_forbidden_only_as_code():
    pattern = propose.rule_for(Sentence("CLAUDE.md", 1, "No `any` types.")).forbid_pattern
    assert patterns.found_in(pattern, "let x: any") and not patterns.found_in(pattern, "// if any")


def test_a_nested_file_speaks_for_its_folder():
    rule = propose.rule_for(Sentence("web/AGENTS.md", 1, "Don't use `console.log()`."))
    assert rule.searches("web/a.ts") and not rule.searches("cli/a.ts")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("- Always use tabs for indentation.\n- Indent with 4 spaces.", "contradiction"),
        ("- Use pnpm, not npm.\n- Use npm to install dependencies.", "contradiction"),
        ("- Always squash commits\n- **NEVER** squash commits", "contradiction"),
        ("Keep lines under 80 characters.\nKeep lines under 120 characters.", "contradiction"),
        ("- Run the tests before committing.\n* Always run tests before you commit", "duplicate"),
        ("Prefer hooks over classes.\nAlways use classes.", "contradiction"),
        ("# Style\nHandle errors appropriately.", "vague"),
        ("See `src/app.py`.\nThe router is in `src/router.py`.", "missing-path"),
        ("@README.md\n[Guide](docs/guide.md#top)", "missing-path"),
    ],
)
def test_lint_finds(repo, text, kind):
    assert findings(repo, text) == [(kind, 2)]
    assert findings(repo, "\ufeff" + text.replace("\n", "\r\n")) == [(kind, 2)]


def test_lint_leaves_a_sound_file_alone(repo):
    text = """# Python
- Indent with spaces, not tabs.
- Never commit to main. Commit often.
- Rebase on `origin/main`, and/or see https://example.com/a/b.html about Node.js and CI/CD.
- Output goes to `build/out.js`; start at `app.py` or `src/`. Name tests like `tests/test_x.py`.
# Go
- Indent with tabs.
```
Never indent with tabs. cat gone/file.py
```
"""
    repo.write({".gitignore": "build/", "AGENTS.md": text})
    (repo / "GEMINI.md").symlink_to("AGENTS.md")
    assert findings(repo, text) == []
    assert repo.sentry("rules", "lint").stdout == "No findings.\n"


def test_lint_across_files_history_and_size(repo):
    repo.commit({"setup.js": ""})
    repo.git("rm", "-q", "setup.js")
    repo.commit({".cursor/rules/a.mdc": "---\nglobs: x/y.py\n---\nNever add type hints\n"})
    text = "Always add type hints.\nStart from setup.js\n" + "More.\n" * 200
    assert findings(repo, text) == [("size", 0), ("contradiction", 1), ("missing-path", 2)]
    assert len(repo.json("rules", "lint", code=1)) == 3


def test_a_write_is_judged_before_it_is_made(ruled):
    ruled.write({"gen/uncommitted.py": ""})
    assert broken(ruled, path="gen/b.py") == [("generated", "gen/b.py", 0)]
    assert broken(ruled, path="old.py", text="breakpoint()\nx = 2\n") == []
    report = check_rules(ruled.project(), path="new.py")
    assert report.passed == ["generated"] and report.skipped["no-debug"] == "it needs the text"
    asked = ("rules", "check", "--path", "new.py", "--text", "-")
    said = ruled.sentry(*asked, input="\ufeffx = 1\r\nbreakpoint()\r\n", cwd="src", code=1).stdout
    assert "src/new.py:2 matches" in said and not (ruled / "src/new.py").exists()
    for wrong in ({"text": "x"}, {"path": "../x"}, {"path": "x", "staged": True}):
        with pytest.raises(SentryError):
            check_rules(ruled.project(), **wrong)
