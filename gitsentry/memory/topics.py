"""The tags and root-cause hints that records are given, each with an example."""

from typing import NamedTuple


class Topic(NamedTuple):
    name: str
    signs: str  # words, or several joined by `+`; a trailing `*` stands for any ending
    example: str


TAGS = (
    Topic(
        "auth",
        "auth authn authz authenticat* authoriz* authoris* login logout oauth* jwt sso saml "
        "password* sign+in",
        "Chose JWT with refresh tokens",
    ),
    Topic(
        "payments",
        "payment* refund* billing invoice* stripe paypal chargeback* payout*",
        "Refunds must be idempotent",
    ),
    Topic(
        "database",
        "database* db sql postgres* mysql sqlite mongo* migration* orm deadlock*",
        "The migration locks the orders table",
    ),
    Topic(
        "security",
        "security secret secrets credential* vulnerab* xss csrf cve encrypt* sql+injection",
        "A credential was committed",
    ),
    Topic(
        "testing",
        "test tests testing pytest jest vitest fixture* flaky coverage e2e",
        "The upload test is flaky",
    ),
    Topic(
        "performance",
        "performance latency slow slower slowly throughput bottleneck* memory+leak",
        "Search latency doubled",
    ),
    Topic(
        "deployment",
        "deploy* rollout* rollback* kubernetes k8s helm docker* terraform staging",
        "Deploy from the release branch only",
    ),
    Topic("ci", "ci jenkins* circleci github+actions gitlab+ci", "CI runs on every push"),
    Topic(
        "api", "api apis endpoint* graphql grpc openapi webhook*", "The orders endpoint is paged"
    ),
    Topic("frontend", "frontend css react vue svelte ui tailwind", "No inline CSS in React views"),
    Topic(
        "dependencies",
        "dependency dependencies lockfile* npm pip bump bumped",
        "Pin every dependency",
    ),
    Topic("config", "config configs configuration env+var* dotenv", "Config is read at start"),
    Topic("docs", "docs documentation readme changelog docstring*", "Update the changelog"),
    Topic("git", "git rebase* force+push* merge+conflict* cherry+pick*", "Never force-push main"),
    Topic("caching", "cache caches cached caching redis memcached cdn", "Prices are cached"),
)
# The first that matches is the hint, so the particular come before the general.
CAUSES = (
    Topic(
        "missing idempotency",
        "idempoten* twice double+charg* duplicate+charg*",
        "A retry charged the customer twice",
    ),
    Topic(
        "concurrency",
        "race deadlock* concurren* thread+safe* lock+contention",
        "Two workers deadlocked",
    ),
    Topic(
        "exhausted resource",
        "oom out+of+memory memory+leak* disk+full exhaust* quota rate+limit*",
        "The connection pool was exhausted",
    ),
    Topic(
        "exposed secret",
        "leaked hardcoded hard+coded committed+secret exposed",
        "A hard-coded key reached the log",
    ),
    Topic("time handling", "timezone* time+zone* dst daylight leap+year", "The job ran off by DST"),
    Topic("text encoding", "unicode* encoding mojibake charset", "Wrong encoding in the export"),
    Topic("schema change", "migration* schema", "The migration dropped a column"),
    Topic("stale cache", "stale invalidat*", "Users saw stale prices"),
    Topic("timeout", "timeout* timed+out hang hangs hung", "The gateway timed out"),
    Topic(
        "missing value",
        "null nil undefined nonetype keyerror nullpointer*",
        "Crashed on a null address",
    ),
    Topic(
        "access rights",
        "permission* forbidden unauthori* access+denied expired",
        "The certificate had expired",
    ),
    Topic(
        "dependency change",
        "upgrad* bump* dependency incompatib* deprecat*",
        "Broke after upgrading the driver",
    ),
    Topic(
        "configuration",
        "misconfig* config configuration env+var* environment+variable*",
        "An env var was missing in production",
    ),
    Topic(
        "unchecked input", "validat* malformed unescaped injection", "A malformed date got through"
    ),
)
