"""Turning orders given in prose into rules that can be checked."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.config.settings import POLICY_FILE, parse_toml
from gitsentry.orders import documents, prose
from gitsentry.orders.patterns import escape
from gitsentry.orders.prose import NEGATIVE, Sentence
from gitsentry.orders.rule import Rule, parse
from gitsentry.project import Project

_NOT = rf"\b{NEGATIVE}(?: ever| manually| directly| hand)?[ -]"
_NAME = r"(?>`[^`]+`|[\w*.-]*/[\w*./-]*[\w*/]|[\w*.-]+/|[\w*-]*\.\w[\w.]*\w)"
_FILLER = r"(?:(?:the|any|all|a|anything|files?|code|generated|existing|in|under|inside|to) )*+"
_NAMES = rf"{_FILLER}({_NAME}(?:(?:,? (?:or|and)|,) {_NAME})*)"
_CHANGE = r"(?:chang|edit|modify|modifi|touch|updat|add)(?:e|es|ed|s|ing)?"
_WHEN = rf"(?:when(?:ever)?|if|after) (?:you )?{_CHANGE} {_NAMES}"
_UPDATE = rf"(?:also |always |you must )*(?:update|change|regenerate|add (?:an? \w+ )?to) {_NAMES}"
# An order with a condition needs judgement.
_CONDITION = re.compile(r"\b(?:unless|except|without|until|if|when|before|outside)\b", re.I)
_COMMAND = re.compile(r"(?:git|rm|sudo|npm|npx|yarn|pnpm|pip3?|curl|docker|make|cd|grep)\b|-")
_CONVENTIONAL = r"^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\(.+\))?!?: \S"


class Proposal(NamedTuple):
    source: Sentence
    rule: Rule


class Phrasing(NamedTuple):
    example: str
    pattern: str
    rule: Callable[..., Rule | None]  # takes the pattern's groups
    conditional: bool = False


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip("`") for name in re.findall(_NAME, text))


def _paths(text: str) -> tuple[str, ...]:
    names = _names(text)
    return names if all(re.fullmatch(r"[^\s(]*[/.*][^\s(]*|\w+file", n) for n in names) else ()


def _forbid_code(text: str, where: str | None) -> Rule | None:
    names = _names(text)
    scope = _paths(where or "")
    is_code = "`" in text or all(name.startswith("console.") for name in names)
    if not is_code or any(map(_COMMAND.match, names)) or (where and not scope):
        return None
    return Rule(forbid_pattern="|".join(map(_as_code, names)), paths=scope, exclude=("*.md",))


def _as_code(name: str) -> str:
    """A plain word, such as `any`, counts only where it is called, imported or declared."""
    if re.fullmatch("[a-z]+", name):
        return rf"\b{name}\(|(^|[:<]|\b(as|import|from|require\())\s*['\"]?{name}\b"
    core = re.sub(r"\((\.\.\.)?\)$", "(", name)
    start, end = (r"\b" if char.isalnum() else "" for char in (core[0], core[-1]))
    return start + escape(core) + end


def _protect(names: str) -> Rule:
    """People, and tools that generate these files, still have to commit them."""
    return Rule(forbid_paths=_paths(names), at="write")


def _together(cause: str, effect: str) -> Rule:
    return Rule(when_changed=_paths(cause), also_change=_paths(effect))


def _keep_out(text: str) -> Rule | None:
    paths = _paths(text)
    calls = any(re.fullmatch(r"console\.\w+|\w+\.only", path) for path in paths)
    return Rule(forbid_paths=paths, at="commit") if paths and not calls else None


PHRASINGS = (
    Phrasing(
        "Never commit directly to main.",
        rf"{_NOT}(?:commit|push|work)\w*(?: or \w+)? (?:directly |straight )?(?:to|on|into) "
        r"(?:the )?`?(main|master|trunk|develop|production)\b`?(?: or `?(master|main|develop)\b)?",
        lambda *branches: Rule(forbid_branches=tuple(filter(None, branches))),
    ),
    Phrasing(
        "Do not edit files in `gen/` by hand.",
        rf"{_NOT}(?:edit|modify|change|touch|write)(?:ing)?(?: or \w+)? {_NAMES}",
        _protect,
    ),
    Phrasing(
        "Files in `dist/` must not be edited.",
        rf"{_NAMES}(?: \w+){{0,2}} (?:must|should|may) (?:not|never) be (?:\w+ )?"
        r"(?:edited|modified|changed|touched)",
        _protect,
    ),
    Phrasing(
        "`api.pb.go` is generated: never edit it.",
        rf"^{_NAMES} (?:is|are) (?:auto-?)?generated\b.{{0,60}}{_NOT}(?:edit|modify|change)",
        _protect,
    ),
    Phrasing(
        "Never commit `.env` files.",
        rf"{_NOT}(?:commit|check in) (?:(?:[a-z]+,? ){{1,4}}(?:or|and) )?{_NAMES}",
        _keep_out,
    ),
    Phrasing(
        "Do not add `Co-Authored-By` lines.",
        rf"{_NOT}.{{0,40}}co-authored-by",
        lambda: Rule(forbid_message="(?i)^co-authored-by:"),
    ),
    Phrasing(
        "Never use `print()` in `src/`.",
        rf"{_NOT}(?:(?:use|using|call|add|leave|commit|import) )?{_NAMES}"
        r"(?: (?:calls?|statements?|types?))?(?: (?:in|under|for) (?!the code|prod|commit)(.+))?",
        _forbid_code,
    ),
    Phrasing(
        "When you change `api.py`, also update `docs/api.md`.",
        rf"{_WHEN},? {_UPDATE}",
        _together,
        conditional=True,
    ),
    Phrasing(
        "Update CHANGELOG.md whenever you change `src/`.",
        rf"{_UPDATE} {_WHEN}",
        lambda effect, cause: _together(cause, effect),
        conditional=True,
    ),
    Phrasing(
        "Any change to `api.py` must come with an update to `docs/api.md`.",
        rf"changes? {_NAMES} (?:must|should|requires?|needs?) (?!not|never)"
        rf"(?:[a-z]+ ){{0,7}}{_NAMES}",
        _together,
    ),
    Phrasing(
        "Keep `schema.sql` and `models.py` in sync.",
        rf"keep ({_NAME}) (?:and|in sync with) ({_NAME})(?: in sync|\W*$)",
        lambda *pair: _together(*[" and ".join(pair)] * 2),
    ),
    Phrasing(
        "Use Conventional Commits.",
        rf"^(?!.*\b{NEGATIVE}\b).*\bconventional[ -]commit",
        lambda: Rule(message_pattern=_CONVENTIONAL),
    ),
    Phrasing(
        "Commit messages must start with a ticket such as ABC-123.",
        r"commit messages? (?:must|should) (start|begin|include|reference).{0,50}\b[a-z]+-\d+",
        lambda verb: Rule(
            message_pattern=(r"^\[?" if verb in "start begin" else "") + r"[A-Z]+-\d+"
        ),
    ),
    Phrasing(
        "Keep commit subjects under 72 characters.",
        r"commit (?:message )?(?:subject|title|summary|summaries)\D{0,40}(\d{2,3}) char",
        lambda limit: Rule(message_pattern=f"^.{{1,{limit}}}$"),
    ),
    Phrasing(
        "Branch names must start with `feat/` or `fix/`.",
        rf"^(?!.*\b{NEGATIVE}\b).*\bbranch.{{0,30}}(?:start|begin|prefix)\w* (?:with )?{_NAMES}",
        lambda names: Rule(branch_pattern=f"^({'|'.join(map(escape, _names(names)))})"),
    ),
)


def rule_for(sentence: Sentence) -> Rule | None:
    conditional = _CONDITION.search(re.sub("`[^`]*`", "", sentence.text))
    for phrasing in PHRASINGS:
        found = re.search(phrasing.pattern, sentence.text, re.IGNORECASE)
        if not found or (conditional and not phrasing.conditional):
            continue
        if rule := phrasing.rule(*found.groups()):
            name = "-".join(re.findall(r"[a-z0-9]+", sentence.text.lower().replace("'", ""))[:6])
            rule = _within(documents.scope(sentence.path), rule)
            try:
                return parse(_table(rule._replace(why=sentence.text)), name)
            except ValueError:
                continue
    return None


def sort_orders(project: Project, rules: Sequence[Rule]) -> tuple[list[Proposal], list[Sentence]]:
    """The prose orders that no declared rule covers: those that could be one, and the rest."""
    repo, proposals, unchecked = project.repo, [], []
    known, reasons = [rule.checks for rule in rules], {rule.why for rule in rules}
    for path in documents.instruction_files(repo, documents.listed_files(repo)):
        for sentence in prose.sentences(path, prose.read(repo, path)):
            if not sentence.is_order:
                continue
            sentence = sentence._replace(text=project.redact(sentence.text))
            if sentence.text in reasons:
                continue
            if not (rule := rule_for(sentence)):
                unchecked.append(sentence)
            elif rule.checks not in known:
                known.append(rule.checks)
                proposals.append(Proposal(sentence, rule))
    return proposals, unchecked


def as_toml(proposals: Sequence[Proposal]) -> str:
    import tomlkit

    return tomlkit.dumps({"rules": [_table(p.rule) for p in proposals]}) if proposals else ""


def adopt(project: Project, proposals: Sequence[Proposal]) -> None:
    """Append the proposed rules to the policy file, leaving what it holds as it is."""
    path = os.path.join(project.repo.root, POLICY_FILE)
    if os.path.islink(path):
        raise SentryError(f"{POLICY_FILE} is a symbolic link", "Add the rules by hand.")
    before = disk.read_bytes(path)
    added = "\n" * (2 - before.endswith(b"\n") if before else 0) + as_toml(proposals)
    after = before + added.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode()
    parse_toml(after.decode("utf-8-sig"))
    disk.write_atomic(path, after, mode=os.stat(path).st_mode if before else 0o666)


def _within(folder: str, rule: Rule) -> Rule:
    """An instruction file in a subfolder speaks only of that folder."""
    if not folder:
        return rule

    def moved(globs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            glob
            if glob.startswith(f"{folder}/")
            else f"{folder}/{'' if '/' in glob.rstrip('/') else '**/'}{glob.removeprefix('./')}"
            for glob in globs
        )

    return rule._replace(
        paths=moved(rule.paths) or ((f"{folder}/**",) if rule.forbid_pattern else ()),
        forbid_paths=moved(rule.forbid_paths),
        when_changed=moved(rule.when_changed),
    )


def _table(rule: Rule) -> dict[str, object]:
    return {k: list(v) if isinstance(v, tuple) else v for k, v in rule.as_json().items()}
