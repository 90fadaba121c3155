"""What a response costs.

genai-prices takes a quarter of a second to load, so a model's rates are copied out once a day.
"""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import apsw

from gitsentry.recorder import store
from gitsentry.recorder.model import Usage

Overrides = Mapping[str, Mapping[str, float]]
# Part -> [[context size above which it applies, dollars a million], …], rising.
Card = dict[str, list[list[float]]]
_PARTS = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "long_cache": "cache_write_1h_mtok",
    "search": "web_searches_kcount",
    "request": "requests_kcount",
}
_REGIONS = {"us": 1.1}  # what Anthropic adds to tokens for inference that stays there
_SLOTS = 48  # some providers charge by the time of day, changing on the half hour


def price(
    db: apsw.Connection, model: str, usage: Usage, time: str, overrides: Overrides
) -> float | None:
    """Dollars; None if the model has no known price."""
    own = _price(db, model, usage, time, overrides)
    if own is None or not usage.extras:
        return own
    extras = [_price(db, other or model, spent, time, overrides) for other, spent in usage.extras]
    return None if None in extras else own + sum(filter(None, extras))


def _price(
    db: apsw.Connection, model: str, usage: Usage, time: str, overrides: Overrides
) -> float | None:
    if not usage.sent + usage.output_tokens:
        return 0.0
    if card := overrides and _own_card(model, overrides):
        return charge(card, usage)
    cards = _cards(db, time[:10], model, usage.speed, usage.service_tier)
    slot = int(time[11:13]) * 2 + int(time[14:16]) // 30
    return charge(cards[slot % len(cards)], usage) if cards else None


def charge(card: Card, usage: Usage) -> float:
    context = usage.context
    rate = {
        part: tiers[0][1] if len(tiers) == 1 else _tier(tiers, context)
        for part, tiers in card.items()
    }
    write = rate.get("cache_write", rate["input"])
    long = min(usage.long_cache_tokens, usage.cache_write_tokens)
    tokens = (
        usage.input_tokens * rate["input"]
        + usage.output_tokens * rate.get("output", 0)
        + usage.cache_read_tokens * rate.get("cache_read", rate["input"])
        + (usage.cache_write_tokens - long) * write
        + long * rate.get("long_cache", write)
    )
    tokens *= _REGIONS.get(usage.region, 1)
    return tokens / 1e6 + (usage.searches * rate.get("search", 0) + rate.get("request", 0)) / 1e3


def _tier(tiers: list[list[float]], context: int) -> float:
    return next((price for start, price in reversed(tiers) if context > start), tiers[0][1])


def _own_card(model: str, overrides: Overrides) -> Card | None:
    """The longest pattern wins. A model's name also covers its dated releases."""
    from fnmatch import fnmatchcase

    for pattern in sorted(overrides, key=len, reverse=True):
        name, wanted = model.lower(), pattern.lower()
        if name == wanted or fnmatchcase(name, wanted) or fnmatchcase(name, wanted + "-20[0-9]*"):
            return {part: [[0, rate]] for part, rate in overrides[pattern].items()}
    return None


@lru_cache(64)
def _cards(db: apsw.Connection, day: str, model: str, speed: str, tier: str) -> list[Card]:
    key = "rates " + json.dumps([day, model, speed, tier])
    cards: list[Card] | None = store.note(db, key)
    if cards is None:
        cards = _published(model, day, {"speed": speed, "service_tier": tier})
        store.set_note(db, key, cards)
    return cards


def _published(model: str, day: str, context: Any) -> list[Card]:
    """One card for the whole day, one for each half hour, or none."""
    from datetime import datetime, timedelta

    if not (info := _find(model)):
        return []
    midnight = datetime.fromisoformat(day + "T00:00:00Z")
    cards = [
        _card(info.get_prices(midnight + timedelta(days=slot / _SLOTS), context))
        for slot in range(_SLOTS)
    ]
    if not all("input" in card for card in cards):
        return []
    return cards[:1] if cards.count(cards[0]) == _SLOTS else cards


def _find(model: str) -> Any:
    from genai_prices.data_snapshot import get_snapshot

    places: list[tuple[str, str | None]] = [(model, None)]
    vendor, _, rest = model.partition("/")
    if rest:
        places += [(rest, vendor), (model, "openrouter"), (model.rpartition("/")[2], None)]
    elif "." in model:  # Bedrock: us.anthropic.claude-…
        places.append((model, "aws"))
    for name, provider in places:
        try:
            return get_snapshot().find_provider_model(name, None, provider, None)[1]
        except LookupError:
            continue
    return None


def _card(prices: Any) -> Card:
    card: Card = {}
    for part, name in _PARTS.items():
        if (rate := getattr(prices, name)) is not None:
            tiers = [[tier.start, float(tier.price)] for tier in getattr(rate, "tiers", ())]
            card[part] = [[0, float(getattr(rate, "base", rate))], *tiers]
    return card
