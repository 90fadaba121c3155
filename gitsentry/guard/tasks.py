"""Small bets: how far a task reaches, from its wording and from the repository."""

import re
from collections import Counter
from typing import NamedTuple

from gitsentry.base.errors import SentryError
from gitsentry.base.text import plural
from gitsentry.git.process import nul_split
from gitsentry.guard.settings import MAX_FILES
from gitsentry.guard.staged import incidents
from gitsentry.project import Project

LARGE = 5
MAX_TEXT = 100_000
_SYSTEM = (
    r"(code ?base|repo(sitory)?|project|app(lication)?|monolith|back-?end|front-?end|stack|platform"
    r"|architecture|infrastructure|framework|layer|orm|ui|api|database|schema|service|server|site"
    r"|system|engine|pipeline|test suite|state management|auth\w*|billing|cli|library)s?\b"
)
_WHOLE = (
    r"\b((whole|entire) (\w+ )?" + _SYSTEM + r"|everywhere|everything|throughout|from scratch"
    r"|from the ground up|(code ?base|repo|project|app|system|site)[- ]wide"
    r"|across (the|all|every|our)|(all|every|each) (of )?(the |our |my )?(\w+ ){0,2}(files?"
    r"|modules?|services?|endpoints?|pages?|components?|tests?|models?|tables?|packages?"
    r"|screens?|routes?"
    r"|call ?sites?|code|dependencies|apis?|keys?|quer(y|ies)|class(es)?|handlers?|views?|usages?"
    r"|controllers?)\b(?! (still )?(pass|work))|(the|our) (code ?base|monolith))\b"
)
_REBUILDS = "rebuilds or replaces what exists"
# These verbs serve for a line as well as for a system, so what they act on decides.
_CHANGES = (
    r"\b(re-?(writ(e|ing)|design|implement|build|do|work|think)|migrate|port|convert|move|switch"
    r"|transition|replace|swap|turn|restructure|split|break|merge|extract|separate|decouple"
    r"|unify|get rid of|adopt|upgrade|drop support)\b"
)
# Names of technologies have capitals or version numbers: "from Flask to FastAPI", "to Vue 3".
_TECHNOLOGY = r"\b(to|with|for|in|into|onto|off|from|[Aa]dopt|of) [A-Z][\w#+]*\b(?![.(]\w)"
# The reason, its points, and the wording that shows it.
_SIGNS = (
    (
        _REBUILDS,
        4,
        r"\b(re-?architect\w*|overhaul|re-?platform|revamp|shard|monorepo|micro-?(service|frontend)s"
        r"|event[- ](sourcing|driven)|cqrs)\b",
    ),
    (
        "restructures code",
        2,
        r"\b(refactor\w*|restructur\w*|reorgani[sz]\w*|moderni[sz]e|consolidate|clean up)\b",
    ),
    (
        "builds something new",
        4,
        r"\b(implement|build|introduce|design|develop|add|create|write|set up) (an? |our own )"
        r"((?!to|for|in|on|of|that)[\w-]+ ){0,3}(system|service|platform|framework|engine|pipeline"
        r"|dashboard|app(lication)?|api|editor|portal|marketplace|compiler|sdk|panel|layer|client"
        r"|architecture|version)(?=$|[,.:;]| (with|for|that|to|from|so|and|in|using|where|of)\b)",
    ),
    (
        "adds a property that every part must have",
        4,
        r"\b(multi-?(tenan\w+|region|currency|user|player)|i18n|(internationali|locali)[sz]\w+"
        r"|horizontal\w* scal\w+|highly available|high availability|offline[- ](first|sync|support)"
        r"|real-?time collab\w+|end-to-end encrypt\w+|(gdpr|hipaa|soc ?2|wcag|pci)\b.{0,20}compl\w+"
        r"|production[- ]ready|feature parity|role-based|rbac|cross-platform)\b",
    ),
    ("reaches across the project", 4, _WHOLE),
    (
        "touches authentication or security",
        2,
        r"\b(o?auth[nz2]?|authenticat\w+|authori[sz]ation|passwords?|permissions?|encryption"
        r"|sso|jwt)\b",
    ),
    (
        "touches stored data",
        2,
        r"\b(database|schemas?|migrations?|backfill|postgres\w*|mysql|mongo\w*)\b",
    ),
    ("touches payments", 2, r"\b(payments?|billing|refunds?|stripe)\b"),
    (
        "touches production or infrastructure",
        2,
        r"\b(prod|production|infrastructure|kubernetes|terraform|deploy\w*)\b",
    ),
)
_SMALL = (
    r"\b(typos?|spelling|comments?|docstrings?|readme|changelog|wording|whitespace|log (line"
    r"|message)|error message|label|tooltip|colou?r|padding|margin|bump|off[- ]by[- ]one"
    r"|one[- ]liner?|button|timeout|flag|constant|default|fixture|helper|null check|link|icon"
    r"|(a|an|one|this|that|the) ([\w-]+ ){0,2}(test(?! suite)|line|function|method|variable"
    r"|sentence|paragraph|loop|callback|file|import|call|field|column|assertion|regex|warning"
    r"|setting))\b"
)
_QUESTION = r"(why|what|where|how|which|explain|describe|summari[sz]e|show|list|find out)\b"
_DISCARDS = (
    r"\b(delete|drop|wipe|purge|truncate|erase|destroy|remove)\b.{0,40}\b(data\w*|tables?"
    r"|records|users|history|accounts|buckets?|backups?|everything)\b"
)
_VERBS = (
    "add|build|create|implement|fix|update|remove|delete|migrate|write|rewrite|refactor|move"
    "|deploy|set up|replace|rename|upgrade|switch|convert"
)
_BETWEEN_STEPS = (
    r"\n\s*(?:[-*•]|\d+[.)])\s+|;\s+|(?:,? and then|,? then|,? and also|,? and"
    rf"|[,.])\s+(?=(?:{_VERBS})\b)"
)


class Weight(NamedTuple):
    points: dict[str, int]
    destructive: bool
    files: list[str]  # those that the task names, or that hold the identifiers it names


def weigh_task(project: Project, text: str) -> Weight:
    if not text.strip():
        raise SentryError("the task is empty", "Describe it in a sentence.")
    if len(text) > MAX_TEXT:
        raise SentryError(f"the task is longer than the limit of {MAX_TEXT:,} characters")
    lowered = " ".join(text.lower().split())
    if re.match(_QUESTION, lowered) and len(_parts(text)) < 2:
        return Weight({"asks for an answer, and no change": 0}, False, [])
    points, wide = _wording(text, lowered)
    destructive = bool(re.search(_DISCARDS, lowered)) and not re.search(_SMALL, lowered)
    if destructive:
        points["discards data"] = 4
    tracked = nul_split(project.repo.run("ls-files", "-z"))
    named = _reach(project, text, tracked)
    files = named or (tracked if wide else [])
    if files:
        share = len(files) / project.settings.get(MAX_FILES)
        points[f"may reach {plural(len(files), 'file')}"] = sum(
            share > step for step in (0.4, 1, 1, 3)
        )
    return Weight(points | incidents(project, named), destructive, files)


def _wording(text: str, lowered: str) -> tuple[dict[str, int], bool]:
    """Points by reason, and whether the task reaches across the project."""
    points = {reason: weight for reason, weight, sign in _SIGNS if re.search(sign, lowered)}
    if verb := re.search(_CHANGES, lowered):
        acted_on = lowered[verb.end() :][:60]
        if re.search(rf"\b{_SYSTEM}", acted_on) or re.search(_TECHNOLOGY, text):
            points[_REBUILDS] = 4
    wide, parts = "reaches across the project" in points, _parts(text)
    # What a task is about comes first; small things named later are details of it.
    subject = re.split(r"[,:;]| (?:and|with) ", lowered)[0]
    if re.search(_SMALL, subject) and len(parts) < 3:
        small = "is a small edit, though in many places" if wide else "is a small, local edit"
        points = {small: 2 * wide}
    elif len(parts) < 2 and re.match(rf"({_VERBS})\b", lowered):
        items = re.search(r"(?:[^,.:;]{1,60}, ){2,20}", lowered[:1000])
        if items:
            count = items[0].count(",") + 2
            points[f"names about {count} things"] = min(4, count)
    if len(parts) > 1:
        points[f"holds {len(parts)} separate pieces of work"] = min(4, len(parts) - 1)
    return points, wide


def _parts(text: str) -> list[str]:
    pieces = re.split(_BETWEEN_STEPS, "\n" + text.strip(), flags=re.IGNORECASE)
    return [
        " ".join(piece.split()).rstrip(".")
        for piece in pieces
        if len(piece.split()) > 1 and not piece.rstrip().endswith(":")
    ]


def _reach(project: Project, text: str, tracked: list[str]) -> list[str]:
    words = {word.strip(".") for word in re.findall(r"[\w./-]{3,}", text)}
    names = {word.strip("/") for word in words if "/" in word or "." in word}
    names |= set(re.findall(r"([\w-]+) (?:module|package|folder|directory|service)\b", text))
    names = set(sorted(names)[:50])
    found = [path for path in tracked if any(f"/{name}/" in f"/{path}/" for name in names)]
    from gitsentry.code.reach import files_using  # numpy and the grammars, which hooks do without

    return list(dict.fromkeys([*found, *files_using(project, text)]))


def split(text: str, weight: Weight) -> tuple[str, ...]:
    """Steps that can each be tested and committed."""
    if len(parts := _parts(text)) > 1:
        return tuple(part[0].upper() + part[1:] for part in parts[:12])
    steps = ["Pin the present behaviour with tests, and commit them"]
    if weight.destructive or "touches stored data" in weight.points:
        steps.append("Back up the data; change it by additions first, and remove the old form last")
    for depth in (1, 2, 3):
        folders = Counter("/".join(path.split("/")[:-1][:depth]) for path in weight.files)
        del folders[""]
        if len(folders) > 1:
            chosen = sorted(folders.most_common(5), key=lambda item: item[1])
            steps += [f"Do {name}/ ({plural(count, 'file')}), and commit" for name, count in chosen]
            break
    else:
        steps.append("Do one thin slice from end to end, beside the old code, and commit")
    return (*steps, "Do the rest a piece at a time, then remove what is no longer used")
