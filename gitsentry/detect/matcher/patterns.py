"""The triggers of all rules. A trigger's id is its place among them."""

from gitsentry.detect.rules.formats import FORMATS
from gitsentry.detect.rules.phrases import PHRASES
from gitsentry.detect.rules.triggers import TRIGGERS

FIRST_PHRASE = len(TRIGGERS)
FIRST_FORMAT = FIRST_PHRASE + len(PHRASES)


def patterns() -> list[bytes]:
    from gitsentry.detect.rules.shape import trigger

    phrases = (f"(?i){phrase.trigger}" for phrase in PHRASES)
    return [p.encode() for p in (*TRIGGERS.values(), *phrases, *map(trigger, FORMATS.values()))]
