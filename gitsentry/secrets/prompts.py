"""The secrets that a prompt would send: in its text, and in the files that it mentions."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple
from zlib import crc32

from gitsentry.base.text import some
from gitsentry.detect.content import Secret, secrets_in
from gitsentry.detect.source import Rules
from gitsentry.project import Project
from gitsentry.secrets.findings import Policy, blocking

_MENTION = r"""(?<![\w@])@(?:"([^"\n]+)"|((?:\\ |\S)+))"""
_MOST_FILES, _MOST_SECRETS = 100, 200
_LARGEST = 16 << 20  # no host attaches more
_ANSWER_SECONDS = 600  # in this time, sending it again counts as the answer


class Exposed(NamedTuple):
    place: str  # a file, or empty for the prompt's own text
    secret: Secret


def mentioned(text: str, cwd: str) -> list[str]:
    """The files that `@path`, `@"a path"` or `@path#L3-9` name."""
    files = []
    for quoted, bare in re.findall(_MENTION, text)[:_MOST_FILES]:
        word = quoted or bare.replace("\\ ", " ")
        for name in (word, re.sub(r"""[#:]L?\d.*|[.,;:!?)\]}'"`]+$|'s$""", "", word, count=1)):
            if os.path.isfile(path := os.path.join(cwd, os.path.expanduser(name))):
                files.append(path)
                break
    return list(dict.fromkeys(files))


def in_files(project: Project, paths: Iterable[str], rules: Rules) -> Iterator[Exposed]:
    """Without those that an override declares harmless."""
    policy = Policy(project)
    for path in paths:
        name = project.repo.relative(path) or path
        with suppress(OSError), open(path, "rb") as file:
            content = BytesIO(file.read(_LARGEST))
            hint = os.path.basename(path) if name == path else name
            found = secrets_in(content.read, hint, rules)
            for _, secret in zip(range(_MOST_SECRETS), found, strict=False):
                if blocking(policy.judge([secret], name)):
                    yield Exposed(name, secret)


def objection(project: Project, session: str, text: str, files: Iterable[str]) -> str:
    """Why the prompt is held; empty if it may go. The same secrets hold it only once."""
    files = list(files)
    rules = project.secret_rules(look_again=bool(files))
    typed = secrets_in(BytesIO(text.encode("utf-8", "surrogatepass")).read, "", rules)
    found = [Exposed("", secret) for _, secret in zip(range(_MOST_SECRETS), typed, strict=False)]
    found += in_files(project, files, rules)
    if not found or _is_answered(project, session, set(map(_tag, found))):
        return ""
    places = [f"{s.rule} in {f'{place}:{s.line}' if place else 'its text'}" for place, s in found]
    return (
        f"gitsentry: this prompt was held, because it would show the model a secret: "
        f"{some(list(dict.fromkeys(places)), 5)}.\n"
        "Store a value with `git sentry secret set NAME --allow` and give the agent its name, "
        "and name a file without @.\nTo send it as it is, send it again."
    )


def _tag(exposed: Exposed) -> int:
    """Too few bits to guess even a weak password from."""
    return crc32((exposed.place + exposed.secret.value).encode("utf-8", "surrogatepass")) & 0x3FFF


def _is_answered(project: Project, session: str, tags: set[int]) -> bool:
    """A run without a terminal starts a new session each time, so any session may answer."""
    with project.session_state(session, "secrets").edit() as own:
        new = tags - set(own.get("sent", ()))
        with project.state("held-prompt").edit() as held:
            waiting = time.time() - held.get("time", 0) < _ANSWER_SECONDS
            if not new:
                return True
            if waiting and new <= set(held["tags"]):
                own["sent"] = sorted({*own.get("sent", ()), *new})
                held.clear()
                return True
            held.update(time=time.time(), tags=sorted(new))
    return False
