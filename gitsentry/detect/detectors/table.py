"""The detectors. Each is given the places where its trigger in `rules/triggers.py` ends."""

from collections.abc import Callable, Iterable

from gitsentry.detect.detectors import assignments, encoded, keys, kubernetes, nearby, tables
from gitsentry.detect.rules.triggers import Detector
from gitsentry.detect.source import Hit, Source

DETECTORS: dict[Detector, Callable[[Source, list[int]], Iterable[Hit]]] = {
    "quoted": assignments.quoted,
    "bare": assignments.bare,
    "paired": assignments.paired,
    "spaced": assignments.spaced,
    "armoured": keys.armoured,
    "headless": keys.headless,
    "byte_list": keys.byte_list,
    "html": tables.html,
    "delimited": tables.delimited,
    "inserted": tables.inserted,
    "unpacked": tables.unpacked,
    "arguments": nearby.arguments,
    "members": nearby.members,
    "named_later": nearby.named_later,
    "kubernetes": kubernetes.secret_data,
    "base64": encoded.base64,
    "escaped": encoded.escaped,
}
