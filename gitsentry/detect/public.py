"""Values that have a secret's name or shape, and that every visitor of a web page is given."""

from gitsentry.detect import names
from gitsentry.detect.source import Source, regex

_AROUND = 500
# What stands around a key in the configuration that its service hands out for browsers and apps.
_FIREBASE = (
    r"(?i)auth_?domain|messaging_?sender_?id|GCM_SENDER_ID|mobilesdk_app_id|\.firebaseapp\.com"
    r"|firebase_?(?:config|options)|GOOGLE_APP_ID"
)
_FIREBASE_NAME = r"""(?i)(?:\b|_)(?:api_?key|current_key)(?:</key>\s*<string>|[\s"':=]+)$"""
_FIREBASE_VARIABLE = r"""(?i)firebase_?(?:web_)?api_?key[\s"':=]+$"""
_FIREBASE_FILES = ("google-services.json", "GoogleService-Info.plist", "firebase_options.dart")
_ALGOLIA = r"(?i)algolia|docsearch"
_ALGOLIA_SEARCH = r"(?i)index_?name|docsearch"
_ALGOLIA_WRITES = r"(?i)admin|write|crawler|scraper|save_?objects"
_FORM_FIELD = r"""(?i)<(?:input|meta)\b[^<>]*$"""
_FORM_NAMES = ("_token", "token", "form_key", "sesskey")
_IN_ADDRESS = r"(?:https?:/|[\s\x22'(=])[\w.~%@/-]*/[\w.~%-]*$"
_ASSET = r"[\w.-]{0,40}\.(?:[cm]?js|css|map|html?|png|jpe?g|gif|webp|avif|svg|woff2?|mp4|pdf)\b"


def is_for_clients(source: Source, name: str, value: str, offset: int) -> bool:
    if value.startswith("AIza"):
        return is_firebase_key(source, offset)
    if name in _FORM_NAMES and regex(_FORM_FIELD).search(source.before(offset)):
        return name != "token" or bool(regex(r"(?i)hidden|csrf").search(source.before(offset)))
    return len(value) == 32 and _is_search_key(source, name, offset)


def is_firebase_key(source: Source, offset: int) -> bool:
    """Google's other keys have the same shape, so the name and its neighbours decide."""
    before = source.text[max(0, offset - 80) : offset]
    if source.path.endswith(_FIREBASE_FILES) or regex(_FIREBASE_VARIABLE).search(before):
        return True
    named = regex(_FIREBASE_NAME).search(before)
    if not named or regex(r"[A-Za-z]$").search(before[: named.start()]):
        return False  # GEMINI_API_KEY
    return bool(regex(_FIREBASE).search(_around(source, offset)))


def _is_search_key(source: Source, name: str, offset: int) -> bool:
    """Algolia's key that can only search."""
    around, parts = _around(source, offset), names.split(name)
    if not regex(_ALGOLIA).search(around) or names.insists(name):
        return False
    if regex(_ALGOLIA_WRITES).search(name):
        return False
    if "search" in parts or "docsearch" in parts or {"public", "algolia"} <= set(parts):
        return True
    in_widget = parts == ["api", "key"] and not name.isupper()
    searches = regex(_ALGOLIA_SEARCH).search(around) and not regex(_ALGOLIA_WRITES).search(around)
    return in_widget and bool(searches)


def names_a_page(source: Source, start: int, end: int) -> bool:
    """Whether a hex id is part of a page's address or an asset's name: `/docs/api-key-<id>`."""
    if regex(_ASSET).match(source.text, end):
        return True
    before = source.before(start)
    path = regex(_IN_ADDRESS).search(before[-200:])
    return bool(path) and not regex(r"(?i)(?:key|token|secret|auth)s?/$|//$").search(before)


def _around(source: Source, offset: int) -> str:
    return source.text[max(0, offset - _AROUND) : offset + _AROUND]
