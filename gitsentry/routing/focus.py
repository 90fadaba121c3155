"""What a session is working on, which a short prompt leaves unsaid."""

import os
import re

from gitsentry.base.text import one_line
from gitsentry.base.words import terms
from gitsentry.project import Project
from gitsentry.recorder import read

SHORT = 4  # terms
_PROMPTS, _CALLS, _FILES = 12, 30, 2


def with_focus(project: Project, session: str, prompt: str) -> str:
    """A short prompt, followed by the session's latest goal and files; otherwise empty."""
    if not session or not _is_short(prompt):
        return ""
    earlier = [p.text for p in read.prompts(project, session, limit=_PROMPTS) if p.text != prompt]
    goals = [text for text in earlier if not _is_short(text)] or sorted(earlier, key=len)
    calls = [call for call in read.calls(project, session, limit=_CALLS) if not call.agent]
    # What was changed says more than what was looked at.
    paths = (p for call in sorted(calls, key=lambda c: c.kind == "write") for p in call.paths)
    files = list(dict.fromkeys(reversed([p for p in paths if not os.path.isabs(p)])))[:_FILES]
    focus = [*(one_line(goal, 300) for goal in goals[-1:]), *map(_in_words, files)]
    return ". ".join([prompt.rstrip(". "), *focus]) if focus else ""


def _is_short(prompt: str) -> bool:
    return len(set(terms(prompt[:500]))) <= SHORT


def _in_words(path: str) -> str:
    """`src/pay/refund_retry.py` is `pay refund retry`."""
    return " ".join(re.findall(r"[^\W_]+", " ".join(os.path.splitext(path)[0].split("/")[-2:])))
