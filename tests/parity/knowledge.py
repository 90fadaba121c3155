"""Memory, routing, continuity and the recorder."""

from gitsentry import Brain
from gitsentry.ops import handoff, proposals, replay, sessions
from gitsentry.ops.orientation import orient
from gitsentry.ops.records import correct, forget, in_force, rate, remember
from gitsentry.ops.routing import route
from gitsentry.project import Project
from tests.parity.harness import Case, cli, dashboard, mcp, python
from tests.session.recording import Agent

OWN_SECRET = "acme_" + "7q" * 8


def keys(*names):
    return lambda found: {name: found[name] for name in names}


def ids(found):
    return [item["id"] for item in found]


def facts(repo):
    for number in range(12):
        remember(repo.project(), f"Refund rule {number} holds for each order", must_apply=True)


def small_budget(repo):
    facts(repo)
    repo.git("config", "sentry.routing.max-tokens", "60")


def skill_with_own_secret(repo):
    text = f"---\nname: deploy-shop\ndescription: Deploy the shop with {OWN_SECRET}\n---\n"
    repo.write({".claude/skills/deploy-shop/SKILL.md": text})
    assert OWN_SECRET in route(repo.project(), "/deploy-shop the shop").text  # and is now cached
    rules = '[{"id": "acme", "pattern": "acme_[a-z0-9]{16}"}]'
    repo.git("config", "sentry.secrets.rules", rules)


def routes(text):
    return [
        cli("route", text).showing(lambda found: found["text"]),
        mcp("route", text=text),
        python(lambda repo: route(repo.project(), text).text),
    ]


def stored(way):
    """The record that `way` wrote."""

    def ask(repo):
        return repo.project().catalog.resolve(way.ask(repo)["id"])

    return way._replace(ask=ask).showing(lambda record: [record.kind, sorted(record.tags)])


def session(repo):
    agent = Agent(repo)
    agent.prompt()
    agent.spend(1)
    agent.run("ls")


def violations(repo):
    """Each call makes one open proposal."""
    for _ in range(3):
        remember(repo.project(), "Edited a migration that had run", kind="violation")
    if not proposals.proposals(repo.project()):
        verdicts = repo.project().catalog.find(kinds=["verdict", "fact"])
        repo.project().ledger.erase(record.id for record in verdicts)


def proposal(repo):
    return proposals.proposals(repo.project())[0].id


def user_wide_record(repo):
    return Project.user_wide().catalog.find(kinds=["note"])[0].id


def newest_fact(repo):
    return in_force(repo.project(), "fact", 1)[0].id


CASES = [
    Case(
        "memories",
        [mcp("memories").showing(ids), cli("log", "--kind", "fact").showing(ids)],
        prepare=facts,
    ),
    Case(
        "correct",
        [
            stored(mcp("correct", id=newest_fact, text="Use cents")),
            stored(python(lambda repo: correct(repo.project(), newest_fact(repo), "Use cents"))),
        ],
        expect=lambda found: found[0] == "fact",
        prepare=facts,
    ),
    Case(
        "rate",
        [
            mcp("rate", id=newest_fact, useful=True),
            python(lambda r: rate(r.project(), newest_fact(r), useful=True)).showing(keys("id")),
        ],
        prepare=facts,
    ),
    Case(
        "forget",
        [
            stored(mcp("forget", id=newest_fact)),
            stored(python(lambda repo: forget(repo.project(), newest_fact(repo))[0])),
        ],
        prepare=facts,
    ),
    Case(
        "remember",
        [
            stored(cli("remember", "Use cents", "--must-apply", "-t", "a,b")),
            stored(mcp("remember", text="Use cents", must_apply=True, tags=["a,b"])),
            stored(
                python(
                    lambda r: Brain(r.project()).remember("Use cents", must_apply=True, tags="a,b")
                )
            ),
        ],
        expect=lambda found: found == ["fact", ["a", "b"]],
    ),
    Case(
        "recall",
        [
            cli("recall", "refund", "-n", "5").showing(ids),
            mcp("recall", query="refund").showing(lambda found: ids(found["hits"])),
            dashboard("memory", query="refund").showing(lambda found: ids(found["items"])[:5]),
            python(lambda repo: Brain(repo.project()).recall("refund", 5)).showing(ids),
        ],
        prepare=facts,
    ),
    Case(
        "log",
        [
            cli("log", "--kind", "Fact,note").showing(ids),
            dashboard("memory").showing(lambda found: ids(found["items"])),
        ],
        prepare=facts,
    ),
    Case(
        "show a user-wide record",
        [
            way.showing(keys("id", "text", "standing", "stale", "file_states"))
            for way in (cli("show", user_wide_record), dashboard("record", id=user_wide_record))
        ],
        prepare=lambda repo: remember(Project.user_wide(), "Tabs, not spaces"),
    ),
    Case(
        "recall_context",
        [mcp("recall_context"), python(lambda repo: orient(repo.project()))],
        expect=lambda found: found["must_apply"],
        prepare=facts,
    ),
    Case("route", routes("refund"), lambda text: 0 < text.count("Refund rule") < 6, small_budget),
    Case(
        "route redacts by the user's rules",
        routes("/deploy-shop the shop"),
        expect=lambda text: "Deploy the shop" in text and OWN_SECRET not in text,
        prepare=skill_with_own_secret,
    ),
    Case(
        "handoff",
        [
            way.showing(lambda found: found["prompt"].count("Ask Sam"))
            for way in (
                cli("handoff", "-m", "Ask Sam"),
                mcp("handoff", summary="Ask Sam"),
                python(lambda repo: handoff.handoff(repo.project(), "Ask Sam")),
            )
        ],
    ),
    Case(
        "context",
        [
            cli("context"),
            mcp("check_context"),
            dashboard("health").showing(lambda found: found["context"]),
        ],
        prepare=session,
    ),
    Case(
        "sessions",
        [
            cli("sessions").showing(ids),
            dashboard("sessions").showing(lambda found: ids(found["items"])),
            python(lambda repo: sessions.sessions(repo.project(), since="7d")).showing(ids),
        ],
        prepare=session,
    ),
    Case(
        "replay",
        [
            way.showing(lambda found: [(turn["time"], turn["cost"]) for turn in found["turns"]])
            for way in (
                cli("replay", "s1"),
                dashboard("replay", id="s1"),
                python(lambda repo: replay.replay(repo.project(), "s1")),
            )
        ],
        prepare=session,
    ),
    Case(
        "stats",
        [
            way.showing(keys("total", "by_model", "month"))
            for way in (cli("stats"), dashboard("cost"))
        ],
        expect=lambda found: found["total"]["cost"],
        prepare=session,
    ),
    Case(
        "proposals",
        [cli("promote", "list").showing(ids), dashboard("proposals").showing(ids)],
        prepare=violations,
    ),
    Case(
        "approve",
        [
            way.showing(lambda found: found["record"] and found["proposal"]["text"])
            for way in (cli("promote", "approve", proposal), dashboard("approve", id=proposal))
        ],
        before_each=violations,
    ),
    Case(
        "reject",
        [
            way.showing(keys("id", "text"))
            for way in (cli("promote", "reject", proposal), dashboard("reject", id=proposal))
        ],
        before_each=violations,
    ),
]
