import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.base.errors import SentryError
from gitsentry.memory.embedding.base import Embedder, Prefixes
from gitsentry.memory.embedding.load import require_embedder
from gitsentry.memory.forget import forget
from gitsentry.memory.remember import remember
from gitsentry.project import Project
from gitsentry.routing import packages
from gitsentry.routing import route as routing
from gitsentry.routing.label import CLOSING, Item, pack, tokens_in
from gitsentry.routing.library import listing
from gitsentry.routing.route import route
from gitsentry.routing.shorthand import spelled_out
from tests.sandbox import Sandbox


def skill(name, description, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nSteps.\n"


# In folders that Claude Code does not list by itself.
SKILLS = {
    ".cursor/skills/pdf/SKILL.md": skill("pdf", "Extract text and tables from PDF documents."),
    ".cursor/skills/k8s/SKILL.md": skill("k8s", "Troubleshoot Kubernetes pods that crash."),
    ".agents/skills/leaks/SKILL.md": skill("leaks", "Track down memory leaks with heap dumps."),
}


def names(project, text, **options):
    return [item.name for item in route(project, text, **options).items]


def context(repo, prompt, **fields):
    return repo.hook("UserPromptSubmit", prompt=prompt, **fields).get("additionalContext", "")


def before_edit(repo, path, **fields):
    given = {"file_path": str(repo / path), "old_string": "a", "new_string": "b"}
    return repo.hook("PreToolUse", tool_name="Edit", tool_input=given, **fields)


def warning(repo, path, **fields):
    return before_edit(repo, path, **fields).get("additionalContext", "")


def test_paraphrases_are_routed_and_small_talk_is_not(repo, model):
    repo.write(SKILLS)
    project = repo.project()
    incident = remember(project, "A retried refund charged the customer twice", kind="incident")
    remember(project, "Chose JWT with refresh tokens for auth", kind="decision")
    assert names(project, "the worker's RAM use keeps climbing") == ["leaks"]
    assert [i.id for i in route(project, "what went wrong with payments?").items] == [incident.id]
    for prompt in ("thanks, carry on", "Who painted Guernica?", "I have a bad memory for faces"):
        assert route(project, prompt).text == ""
    assert "k8s" in context(repo, "our containers keep restarting in the cluster")


def test_history_needs_a_closer_match_than_an_incident(repo, model):
    project = repo.project()
    incident = remember(project, "A retried refund charged the customer twice", kind="incident")
    message = "Reuse the key\n\nA retried refund charged the customer twice"
    remember(project, message, kind="commit")
    assert names(project, "fix the checkout payment flow") == ["incident"]
    forget(project, incident.id)
    assert "commit" in names(project, "why was this customer charged twice for a refund?")


def test_a_model_that_finds_everything_alike_is_still_silent(repo, model, monkeypatch):
    real = require_embedder(project := repo.project())

    class Agreeable(Embedder):
        def _encode(self, texts, prefix, passages):
            return [np.hstack([rows, rows[:, :1] * 0 + 2]) for rows in real.embed(texts)]

    monkeypatch.setattr(routing, "require_embedder", lambda _: Agreeable("alike", Prefixes()))
    repo.write(SKILLS)
    assert names(project, "the worker's RAM use keeps climbing") == ["leaks"]
    assert names(project, "Who painted Guernica?") == []


def test_shorthand_is_spelled_out_in_words_only():
    assert spelled_out("two PRs, on K8s") == "two PRs (pull request), on K8s (kubernetes)"
    assert spelled_out("docs/db.ts and $env") == "docs/db.ts and $env"


def test_a_hook_leaves_a_backlog_to_maintenance(repo, model, monkeypatch):
    monkeypatch.setattr(routing, "HOOK_EMBEDS", 1)
    repo.write(SKILLS)
    project = repo.project()
    assert names(project, "the worker's RAM use keeps climbing", wait=False) == []
    assert names(project, "extract tables from a PDF", wait=False) == ["pdf"]
    repo.sentry("maintain")
    assert names(project, "the worker's RAM use keeps climbing", wait=False) == ["leaks"]
    for file in (repo / ".git/sentry/routing").iterdir():
        file.write_bytes(b"damaged\n" * 100)
    assert names(repo.project(), "the worker's RAM use keeps climbing") == ["leaks"]


def test_every_hosts_folders_are_read(repo, home):
    Sandbox(home).write({".codex/skills/mine/SKILL.md": skill("mine", "Use when: it is mine")})
    repo.write(
        {
            ".claude/skills/a/SKILL.md": "\ufeff" + skill("a", ">\n  Folded").replace("\n", "\r\n"),
            ".claude/skills/a/notes.md": "Not a skill",
            ".claude/skills/off/SKILL.md": skill("off", "x", "disable-model-invocation: true\n"),
            ".claude/skills/bad/SKILL.md": b"\xff\xfe",
            ".claude/agents/reviewer.md": skill("reviewer", "Reviews code"),
            ".codex/agents/scout.toml": 'name = "scout"\ndescription = "Explores"\n',
            ".cursor/rules/ts.mdc": "---\nglobs: *.ts, *.tsx\n---\n- No default exports\n",
        }
    )
    (home / "private.md").write_text("Not the repository's")
    (repo / ".cursor/rules/link.md").symlink_to(home / "private.md")
    found = listing(repo.project())
    assert [(g.type, g.name, g.text, g.source) for g in found.guides] == [
        ("rule", "ts", "No default exports", "project"),
        ("skill", "a", "Folded", "project"),
        ("subagent", "reviewer", "Reviews code", "project"),
        ("subagent", "scout", "Explores", "project"),
        ("skill", "mine", "Use when: it is mine", "user"),
    ]
    assert len(found.problems) == 2
    assert names(repo.project(), "tidy web/page.tsx") == ["ts"]


def test_the_library_follows_its_files(repo):
    repo.write(SKILLS)
    project = repo.project()
    assert names(project, "extract tables from a PDF") == ["pdf"]
    repo.write({".cursor/skills/pdf/SKILL.md": skill("pdf", "Print paper.")})
    assert names(project, "extract tables from a PDF") == []
    repo.write({".cursor/skills/new/SKILL.md": skill("new", "Extract tables from a PDF.")})
    assert names(project, "extract tables from a PDF") == ["new"]
    (repo / ".cursor/skills/new/SKILL.md").unlink()
    assert names(project, "extract tables from a PDF") == []


def test_binding_facts_come_first_and_the_briefing_tells(repo):
    repo.write(SKILLS)
    project = repo.project()
    fact = remember(Project.user_wide(), "Answer in British English", must_apply=True)
    remember(project, "Tag the build", must_apply=True, when_phases=["release"])
    found = repo.json("route", "extract tables from a PDF")
    assert [(i["type"], i["source"]) for i in found["items"]] == [
        ("must_apply", "global"),
        ("skill", "project"),
    ]
    last = repo.json("briefing")
    assert (last["items"][0]["text"], last["tokens"]) == (fact.text, found["tokens"])
    assert "Tag the build" in route(project, "prepare the release").text


hostile = st.lists(st.sampled_from([CLOSING, "< /", "<system>", "\n", "\u2028", "]", "字", "x "]))


@given(st.lists(st.tuples(st.sampled_from(["must_apply", "skill"]), hostile)), st.integers(1, 600))
def test_the_label_and_the_budget_hold(parts, budget):
    items = [Item(type, *["".join(text) * 9] * 4) for type, text in parts]
    packed = pack(items, budget)
    assert tokens_in(packed.text) <= budget
    assert len(packed.items) + packed.left_out == len(items)
    inner = packed.text.splitlines()[1:-1]
    assert not re.search(r"<\s*/|<\w", "".join(inner))
    assert sum(line.startswith("- [") for line in inner) == len(packed.items)


def test_nothing_is_told_twice_in_one_context(repo):
    repo.write(SKILLS)
    prompt = "extract tables from a PDF"
    assert "skill pdf, project, .cursor/skills/pdf/SKILL.md" in context(repo, prompt)
    repo.hook("SessionStart", source="resume")
    assert context(repo, prompt) == ""
    assert context(repo, prompt, session="s2")
    repo.hook("SessionStart", source="compact")
    assert context(repo, prompt)


def test_a_fact_given_at_the_start_is_not_repeated(repo):
    remember(repo.project(), "Never push on Fridays", must_apply=True)
    for source in ("startup", "compact"):
        assert "Fridays" in repo.hook("SessionStart", source=source)["additionalContext"]
        assert context(repo, "push on Fridays") == ""


def test_incidents_appear_before_an_edit(repo):
    project = repo.project()
    assert warning(repo, "src/app.py") == ""
    record = remember(project, "It greeted twice", kind="incident", files=["src/app.py"])
    remember(project, "Keep docs short", must_apply=True, when_paths=["*.md"])
    assert f"incident {record.id}, project brain" in warning(repo, "src/app.py")
    assert warning(repo, "src/app.py") == warning(repo, "src/other.py") == ""
    assert "Keep docs short" in warning(repo, "README.md")
    repo.git("mv", "src/app.py", "src/main.py")
    assert "greeted" in warning(repo, "src/main.py", agent_id="sub")
    (repo / "src/main.py").rename(repo / "main.py")
    repo.hook("PostToolUse", tool_name="Bash", tool_input={"command": "mv src/main.py ."})
    assert "greeted" in warning(repo, "main.py", session="s2")
    forget(project, record.id)
    assert warning(repo, "main.py", session="s3") == ""


def test_the_gate_asks_once(repo):
    repo.git("config", "sentry.routing.gate", "true")
    assert "route" in before_edit(repo, "README.md")["permissionDecisionReason"]
    assert "permissionDecision" not in before_edit(repo, "README.md")
    repo.sentry("route", "edit the readme")
    assert "permissionDecision" not in before_edit(repo, "README.md", session="s2")


def test_the_real_client_gets_the_route(repo):
    repo.sentry("init", "--agent", "claude")
    repo.write(SKILLS)
    remember(repo.project(), "The notes file was lost once", kind="incident", files=["notes.txt"])
    write = {"name": "Write", "input": {"file_path": str(repo / "notes.txt"), "content": "x"}}
    result = repo.claude([{"tools": [write]}, {"text": "Done"}], prompts=["extract PDF tables"])
    sent = json.dumps([result["sent"], result["tool_results"]])
    assert "skill pdf, project" in sent
    assert "was lost once" in sent


@pytest.fixture
def package(tmp_path):
    source = Sandbox.create(tmp_path / "kit")
    (source / "escape.md").symlink_to("../outside")
    files = {"skills/tar/SKILL.md": skill("tar", "Unpack tar archives."), "run.sh": "touch ran\n"}
    source.commit(files | {"agents/zipper.md": skill("zipper", "Compress folders.")})
    return source


def test_a_package_is_pinned_until_it_is_updated(repo, package):
    first = package.git("rev-parse", "HEAD")
    added = repo.json("skills", "add", package.path.as_uri())
    assert (added["name"], added["commit"]) == ("kit", first)
    files = [path for path in (repo / ".git/sentry/skills/packages").rglob("*") if path.is_file()]
    assert sorted(path.name for path in files) == ["SKILL.md", "run.sh", "zipper.md"]
    assert not any(path.stat().st_mode & 0o111 for path in files)
    package.commit({"skills/rar/SKILL.md": skill("rar", "Repair broken rar volumes.")})
    project = repo.project()
    assert names(project, "unpack tar archives") == ["tar"]
    assert names(project, "repair broken rar volumes") == []
    repo.sentry("skills", "update")
    assert names(project, "repair broken rar volumes") == ["rar"]
    assert packages.update(project, "kit", ref=first[:8]).commit == first
    repo.sentry("skills", "remove", "kit")
    assert repo.json("skills", "list")["guides"] == []


def test_an_alias_and_a_user_wide_package(repo, package):
    url = "https://github.com/anthropics/skills.git"
    repo.git("config", "--global", f"url.{package.path.as_uri()}.insteadOf", url)
    assert packages.locate("anthropic") == packages.locate("anthropics/skills") == url
    assert packages.add(Project.user_wide(), "anthropic#main").name == "anthropics-skills"
    assert names(repo.project(), "unpack tar archives") == ["tar"]


def test_bad_packages_are_refused(repo, package):
    project = repo.project()
    for source, options, cause in (
        ("--version", {}, "not a git URL"),
        ("ext::true", {}, "not a git URL"),
        (str(package.path), {"ref": "--all"}, "not a branch"),
        (str(package.path), {"ref": "missing"}, "Check the address"),
        (str(package.path), {"name": "../up"}, "cannot name"),
        (str(repo.path), {}, "no SKILL.md"),
    ):
        with pytest.raises(SentryError, match=cause):
            packages.add(project, source, **options)
    assert packages.installed(project) == []
