"""Settings of the recorder."""

from gitsentry.base.units import duration
from gitsentry.config.setting import Setting, integer, number, string, strings

PRICE_PARTS = ("input", "output", "cache_read", "cache_write")


def prices(value: object) -> dict[str, dict[str, float]]:
    found = {}
    try:
        for entry in strings(value):
            model, _, listed = entry.rpartition("=")
            rates = [number()(rate.strip().removeprefix("$")) for rate in listed.split("/")]
            if not model.strip() or not 2 <= len(rates) <= len(PRICE_PARTS):
                raise ValueError
            found[model.strip()] = dict(zip(PRICE_PARTS, rates, strict=False))
    except ValueError:
        raise ValueError(
            "a list of MODEL=INPUT/OUTPUT in dollars a million tokens, such as my-model=3/15"
        ) from None
    return found


def _url(value: object) -> str:
    if (url := string(value)) and not url.lower().startswith(("http://", "https://")):
        raise ValueError("a URL such as http://localhost:4318")
    return url


PRICES: Setting[dict[str, dict[str, float]]] = Setting(
    "recorder.prices",
    prices,
    {},
    "Your own prices, in dollars a million tokens: MODEL=INPUT/OUTPUT[/CACHE_READ[/CACHE_WRITE]]. "
    "A model may be a glob.",
    shared=False,  # a price of 0 would blind the user's cost limit
)
BODY_LIMIT = Setting(
    "recorder.body_limit",
    integer(0, 1_000_000),
    8000,
    "Characters kept of each prompt, reply and tool input; 0 keeps no text.",
)
KEEP_BODIES = Setting(
    "recorder.keep_bodies",
    duration,
    30 * 86400.0,
    "How long the text of turns and tool calls is kept. Their figures stay.",
)
TRACE_ENDPOINT = Setting(
    "recorder.otlp_endpoint",
    _url,
    "",
    "An OTLP/HTTP collector that gets sessions, turns and tool calls as spans.",
    shared=False,
)
