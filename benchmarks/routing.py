"""Routing: the right skill among 2,000, silence on unrelated prompts, and the prompt hook's cost.

The library is 60 skills plus generated ones for pairs of a product and a chore. The requests were
written by a model, apart from the skills. `--skills FILE --requests FILE` measure another library:
each line is `name | description` or `name | request`.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.recall_speed import BARE
from benchmarks.timing import make_repository, race, report, report_ratio, run, scratch
from gitsentry.brain.record import Record
from gitsentry.memory.embedding import models
from gitsentry.project import Project

DATA = Path(__file__).with_name("routing_data")
PRODUCTS = """Airtable Airflow Algolia Ansible Asana Auth0 BigQuery Bitbucket Cassandra CircleCI
ClickHouse Cloudflare Confluence Consul Contentful Couchbase Databricks Datadog Discord Drupal
DynamoDB Fastly Figma Firebase Flink Grafana HubSpot Heroku Intercom Jenkins Jira Kafka Keycloak
Looker Magento Mailchimp Metabase Mixpanel MongoDB Neo4j Netlify Nginx Nomad Notion Okta PagerDuty
Prometheus Pulumi RabbitMQ Redis Redshift Salesforce Segment Sentry ServiceNow Shopify Slack
Snowflake Splunk Supabase Tableau Trello Twilio Vault Vercel WordPress Zapier Zendesk Zoom
Zookeeper""".split()
CHORES = """install | Install {} and do its first-time setup.
upgrade | Upgrade {} to a new major version and handle breaking changes.
permissions | Manage roles, groups and access rights in {}.
audit-log | Read the {} audit log to see who changed what.
export | Export data from {} to files for archiving.
import | Bulk import existing records into {}.
alerts | Configure monitoring alerts and health checks for {}.
webhooks | Receive and verify event webhooks from {}.
api-client | Call the {} API from code, with retries and pagination.
quota | Inspect {} usage quotas and plan limits.
sso | Connect {} to company single sign-on with SAML.
plugins | Develop and publish a plugin or extension for {}.
dashboards | Build usage dashboards and reports for {}.
cleanup | Archive stale, obsolete items in {}.
migrate-away | Plan a move from {} to another vendor.
sandbox | Run a local sandbox of {} for development.
errors | Look up {} error codes and their remedies.
hardening | Apply security hardening settings to {}.
onboarding | Teach new team members the basics of {}.
naming | Apply naming conventions and labels in {}.
cli | Script routine {} administration from the command line.
retention | Set data retention policies in {}.
failover | Set up high availability and failover for {}.
capacity | Estimate {} capacity needs and scale it up.
mocking | Mock {} in unit tests.
config-as-code | Keep {} configuration in version control.
proxy | Reach {} through a corporate proxy or firewall.
support | Prepare a support ticket for the {} vendor with diagnostics."""


def pairs(path: Path) -> list[tuple[str, str]]:
    return [(a, b) for a, _, b in (line.partition(" | ") for line in lines(path))]


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def generated() -> Iterator[tuple[str, str]]:
    for product in PRODUCTS:
        for chore, _, description in (line.partition(" | ") for line in CHORES.splitlines()):
            yield f"{product.lower()}-{chore}", description.format(product)


def install(root: Path, skills: list[tuple[str, str]]) -> None:
    for number, (name, description) in enumerate(skills):
        file = root / ".claude" / "skills" / f"s{number}" / "SKILL.md"
        file.parent.mkdir(parents=True)
        header = f"name: {json.dumps(name)}\ndescription: {json.dumps(description)}"
        file.write_text(f"---\n{header}\n---\n" + "A step of the skill.\n" * 150)


def quality(project: Project, requests: list[tuple[str, str]], unrelated: list[str]) -> None:
    from gitsentry.routing.route import route

    def names(text: str) -> list[str]:
        return [item.name for item in route(project, text).items if item.type == "skill"]

    found = sum(name in names(text)[:3] for name, text in requests)
    report(f"Recall@3 on {len(requests)} requests", f"{found / len(requests):.3f}", "≥ 0.95")
    silent = sum(not route(project, text).items for text in unrelated)
    report(f"Silence on {len(unrelated)} prompts", f"{silent / len(unrelated):.0%}", "≥ 90%")


def speed(project: Project, model: models.Model, records: int, rounds: int) -> None:
    from gitsentry.memory.exchange import import_records

    root, texts = Path(project.repo.root), [text for _, text in generated()]
    notes = (
        Record("incident", f"{texts[n % len(texts)]} Failed in run {n}.", files=(f"old/{n}.py",))
        for n in range(records)
    )
    import_records(project, (("", note) for note in notes))
    run("git", "sentry", "recall", "anything", cwd=root)
    run("git", "sentry", "maintain", cwd=root)
    prompt, sessions = "the pod keeps restarting in the cluster", iter(range(10**6))

    def hook(event: str, **fields: object) -> str:
        payload = {"hook_event_name": event, "session_id": f"s{next(sessions)}", "cwd": str(root)}
        return run("git-sentry", "hook", "claude", cwd=root, input=json.dumps(payload | fields))

    weights, tokenizer = sorted(map(model.path, model.files), key=lambda p: p.endswith(".json"))
    rivals = {
        "hook": lambda: hook("UserPromptSubmit", prompt=prompt),
        "bare": lambda: run(sys.executable, "-c", BARE, weights, tokenizer, prompt, cwd=root),
    }
    times = race(dict(rivals), rounds)
    what = f"Prompt hook, {records:,} records"
    report_ratio(what, times["hook"], times["bare"], "loading the model for one query", "≤ 1.3")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=Path, default=DATA / "skills.txt")
    parser.add_argument("--requests", type=Path, default=DATA / "requests.txt")
    parser.add_argument("--unrelated", type=Path, default=DATA / "unrelated.txt")
    parser.add_argument("--size", type=int, default=2000, help="fill the library up to this")
    parser.add_argument("--records", type=int, default=2000, help="0 skips the timing")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args(argv)
    model = models.configured(Project.user_wide())
    assert model, "this measures the default model"
    models.pull(model)
    skills = pairs(options.skills)
    skills += islice(generated(), max(0, options.size - len(skills)))
    with scratch() as folder:
        os.environ["GITSENTRY_MODEL_DIR"] = os.path.dirname(model.folder)
        os.environ["GITSENTRY_MAINTENANCE_AUTO"] = "false"
        make_repository(root := folder / "repo", 100)
        install(root, skills)
        project = Project.open(str(root))
        quality(project, pairs(options.requests), lines(options.unrelated))
        if options.records:
            speed(project, model, options.records, options.rounds)


if __name__ == "__main__":
    main(sys.argv[1:])
