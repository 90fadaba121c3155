"""Small bets: how far a task reaches, from its wording and from the repository."""

import re
from collections import Counter
from typing import NamedTuple

from gitsentry.errors import SentryError
from gitsentry.git.process import nul_split
from gitsentry.guard.settings import MAX_FILES
from gitsentry.guard.staged import incidents
from gitsentry.project import Project
from gitsentry.text import plural

LARGE = 5
MAX_TEXT = 100_000
_WHOLE = (
    r"\b(whole|entire|everywhere|everything|throughout|from scratch|(code ?base|repo|project"
    r"|app|system)[- ]wide"
    r"|across (the|all|every|our)|(all|every) (of )?(the |our |my )?(\w+ )?(files?|modules?"
    r"|services?|endpoints?|pages?"
    r"|components?|tests?|models?|tables?|packages?|screens?|routes?|call ?sites?|code"
    r"|dependencies|apis?)"
    r"|(the|our) (code ?base|monolith|backend|frontend|stack|platform))\b"
)
# The reason, its points, and the wording that shows it.
_SIGNS = (
    (
        "rebuilds or replaces what exists",
        4,
        r"\b(re-?writ(e|ing)|re-?architect\w*|re-?design|overhaul|re-?implement|re-?build"
        r"|re-?platform|revamp"
        r"|(migrate|port|convert|move|switch|transition)\b.{1,60}\b(to|onto|off)"
        r"|replace\b.{1,60}\bwith"
        r"|(split|break)\b.{1,40}\binto \w*services)\b",
    ),
    (
        "restructures code",
        2,
        r"\b(refactor\w*|restructur\w*|reorganiz\w*|reorganis\w*|upgrade|moderni[sz]e"
        r"|consolidate)\b",
    ),
    (
        "builds something new",
        2,
        r"\b(implement|build|introduce|integrate|design|add|create)\b.{0,60}\b(system|service"
        r"|platform|support"
        r"|feature|integration|framework|engine|pipeline|dashboard|app|api|multi-?tenan\w+|i18n)\b",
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
    r"|message)|error message"
    r"|label|tooltip|colou?r|padding|margin|bump|off[- ]by[- ]one|one[- ]liner?|(a|one"
    r"|this) (unit |single )?(test|line|function|variable|sentence|paragraph|helper|loop))\b"
)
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
    points = {reason: weight for reason, weight, sign in _SIGNS if re.search(sign, lowered)}
    wide, parts = "reaches across the project" in points, _parts(text)
    if re.search(_SMALL, lowered) and len(parts) < 3:
        points = (
            {"is a small edit, though in many places": 2} if wide else {"is a small, local edit": 0}
        )
    if len(parts) > 1:
        points[f"holds {len(parts)} separate pieces of work"] = min(4, len(parts) - 1)
    if destructive := bool(re.search(_DISCARDS, lowered)) and not re.search(_SMALL, lowered):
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
    symbols = sorted(w for w in words if re.fullmatch(r"\w*([a-z][A-Z]|[a-zA-Z]_[a-zA-Z])\w+", w))
    if patterns := [part for symbol in symbols[:20] for part in ("-e", symbol)]:
        found += nul_split(project.repo.run("grep", "-lzIwF", "--no-color", *patterns, ok=(0, 1)))
    return list(dict.fromkeys(found))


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
