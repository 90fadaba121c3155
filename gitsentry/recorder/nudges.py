"""Prompts that keep the work going, or end it, without saying what it is."""

import re

SMALL_TALK = 300  # characters; a shorter reply to a nudge tells nothing
_NUDGES = frozenset(
    """a afternoon again ahead and carry continue cool do done evening fine for from go going good
    great handoff hello hey hi it job keep last left lgtm looks me morning nice no now off ok okay
    on pick please proceed resume session sounds stopped sure task that the then this try up we were
    where with work write y yeah yep yes yesterday you""".split()
)
_PARTING = frozenset(
    """amazing appreciate appreciated awesome brilliant bye cheers danke excellent goodbye gracias
    merci perfect thank thanks thx ty 谢谢""".split()
)
# Beside thanks or a farewell, these ask for nothing either.
_COURTESIES = frozenset(
    """all answer bunch call clear day enough exactly explains explanation find finding got have
    help helped helpful helps here i is just know later let ll lot m makes many much needed night
    really s see sense so stop there to today tomorrow understood useful very wanted was well what
    works""".split()
)


def is_nudge(prompt: str) -> bool:
    said = set(re.findall(r"\w+", prompt[:200].lower())) - _NUDGES
    parting = "?" not in prompt and (said & _PARTING or said >= {"s", "all"} or "sense" in said)
    return not (said - _PARTING - _COURTESIES if parting else said)
