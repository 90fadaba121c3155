"""What a person or an agent is told about a block, and the audit records that go with it."""

from typing import Literal, NamedTuple

from gitsentry.base.text import plural, some
from gitsentry.brain.record import Record
from gitsentry.project import Project, current_session
from gitsentry.secrets.findings import MESSAGE, Finding, blocking

_SHOWN = 20
_RECORDED = 100
_HOW = {"comment": "an allow comment", "fingerprint": "the allow list", "path": "secrets.ignore"}

REMEDY = "Read it from an environment variable, or from a file that git ignores."
OVERRIDES = (
    "If it is no secret, a person can run `git sentry allow FINGERPRINT`, "
    "or end its line with a `gitsentry:allow` comment."
)


class Objection(NamedTuple):
    decision: Literal["deny", "ask"]
    reason: str
    findings: tuple[Finding, ...] = ()


def describe(finding: Finding) -> str:
    return f"{finding.place}  {finding.rule}  {finding.masked}  fingerprint {finding.fingerprint}"


def listing(findings: list[Finding], most: int = _SHOWN) -> list[str]:
    rest = [f"  and {len(findings) - most:,} more"] if len(findings) > most else []
    return [f"  {describe(finding)}" for finding in findings[:most]] + rest


def settle(project: Project, findings: list[Finding], action: str) -> str | None:
    """Audit the findings of a commit or push. Returns why it is refused, if it is."""
    blocked = blocking(findings)
    if not blocked:
        record(project, "override", findings, action)
        return None
    record(project, "block", blocked, action)
    if action == "push":
        remedy = (
            "Take it out of that commit (`git commit --amend`, or `git rebase -i` for an older "
            "one): deleting it in a later commit still pushes it."
        )
    elif blocked[0].path == MESSAGE:
        remedy = "Take it out of the message."
    else:
        remedy = f"{REMEDY} Then stage the file again."
    head = f"gitsentry: the {action} is blocked: it adds {plural(len(blocked), 'secret')}."
    return "\n".join((head, *listing(blocked), remedy, OVERRIDES))


def record_objection(project: Project, objection: Objection, session: str) -> None:
    if objection.decision == "deny" and objection.findings:
        record(project, "block", list(objection.findings), "write", session)
        return
    text = objection.reason.partition("\n")[0].removeprefix("gitsentry: ")
    kind, verb = ("block", "Refused") if objection.decision == "deny" else ("risk", "Asked")
    data = {"source": "secrets", "action": objection.decision}
    project.ledger.append(
        Record(kind, f"{verb}: {text}", session=session, tags=("secret",), data=data)
    )


def record(
    project: Project, kind: str, findings: list[Finding], action: str, session: str = ""
) -> None:
    """Fingerprints stay out: the brain is synced, and a weak password can be guessed from one."""
    if not findings:
        return
    kept = findings[:_RECORDED]
    where = some([f"{finding.rule} at {finding.place}" for finding in kept], 3)
    if kind == "block":
        text = f"Blocked a secret in a {action}: {where}"
    else:
        ways = " and ".join(sorted({_HOW[finding.allowed] for finding in findings}))
        text = f"A secret in a {action} was let through by {ways}: {where}"
    details = [{"path": f.path, "line": f.line, "rule": f.rule} for f in kept]
    project.ledger.append(
        Record(
            kind,
            text,
            session=session or current_session(),
            severity="high" if kind == "block" else "medium",
            files=tuple(dict.fromkeys(f.path for f in kept if f.path != MESSAGE)),
            tags=("secret",),
            data={"source": "secrets", "action": action, "count": len(findings), "found": details},
        )
    )
