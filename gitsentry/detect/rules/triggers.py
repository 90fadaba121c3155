"""Everything that the matcher looks for, in the order of its ids."""

from typing import Literal

from gitsentry.detect.rules.syntax import (
    BYTE,
    KEY_OPENING,
    KEY_WORDS,
    LOGS_IN,
    NAME_REST,
    PASSWORD_WORDS,
    TO_BARE,
    TO_PAIRED,
    TO_QUOTED,
    USES_KEY,
)

_ANY_NAME = rf"(?:{PASSWORD_WORDS}|{KEY_WORDS}){NAME_REST}"
_CHOSEN_NAME = rf"(?:{PASSWORD_WORDS}|secret){NAME_REST}"
# Programs give `key` and `token` short words all the time. A key has a digit, a sign or a long run.
_NO_WORD = (
    r"""(?:[a-z_.:/-]{0,3}[\d!@#$%^&*+=~?;<>|\\][^\s"'`]{4}"""
    r"|[a-z_.:/-]{4,24}[\d!@#$%^&*+=~?\\]|[a-z]{12}|[a-z-]{0,8}[_-][a-z]{14})"
)
_BARE = r"""[^\s"'`()]"""
_NUMBERED = r"[a-z\d][\w!@#$%^&*+/:,{}-]{4}[\w!@#$%^&*+/:,-]*(?:\d[a-z]*\d|\d[!@#$%&*]|[!@#$%&*]\d)"
# Four base64 characters that stand for three ASCII ones. Random text rarely has five in a row.
_ENCODED_ASCII = "[CDI-Za-f][A-HQ-Xg-nw-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][A-Za-z0-9+/]"

Detector = Literal[
    "quoted", "bare", "paired", "spaced", "armoured", "headless", "byte_list", "delimited",
    "html", "inserted", "unpacked", "arguments", "members", "named_later", "kubernetes",
    "base64", "escaped",
]  # fmt: skip

# Where each detector of `detectors/table.py` should look. An earlier one names what two find.
TRIGGERS: dict[Detector, str] = {
    "quoted": rf"""(?i){_CHOSEN_NAME}{TO_QUOTED}["'`][^\s"'`]{{3}}"""
    rf"""|{KEY_WORDS}{NAME_REST}{TO_QUOTED}["'`](?:[a-z]{{0,8}}[,()[\]{{}}]){{0,2}}{_NO_WORD}""",
    "bare": rf"(?i){_CHOSEN_NAME}{TO_BARE}(?:{_BARE}{{4}}|\w*\d\w*\(\w)"
    rf"|{KEY_WORDS}{NAME_REST}{TO_BARE}(?:[a-z]{{0,8}}[,)\]{{}}])?{_NO_WORD}"
    rf"""|{_ANY_NAME} ?[=:] ?[^\s"'`]*[()][^\s"'`]*[!@#%^&~$*+=?][^\s"'`]*\r?(?:\n|$)""",
    "paired": rf"""(?i){_ANY_NAME}{TO_PAIRED}["']?[^\s"'<]{{5}}""",
    "spaced": r"(?i)(?:pass(?:word|wd|phrase)?|secret|token|[_-]key|auth|pwd?)[ \t]+"
    r"(?:[a-z_]*[^\sa-z_.,():=]|[a-z]{7}[a-z]*\r?\n)",
    "armoured": r"PRIVATE KEY(?: BLOCK)?-----|PRIVATE KEY ----|OpenVPN Static key V1-",
    "headless": KEY_OPENING,
    "byte_list": rf"(?i)(?:key|secret|passw(?:or)?d|token|psk)[^\n,]*\s*[{{\[]"
    rf"(?:\s|//[^\n]*\n|/\*[^*]*\*/)*{BYTE}, ?{BYTE}, ?{BYTE}, ?{BYTE},",
    "html": r"(?i)>\s*[\w ]*(?:pass(?:word|phrase)|secret|token|api.?key):?\s*"
    r"(?:</\w+>\s*)*</t[hd]>",
    "delimited": r"(?i)(?:^(?:[^\n]*\n){0,6}[^\n]*|\n\|[^\n]*)(?:password|secret|token|api.?key)",
    "inserted": r"(?i)insert into",
    "unpacked": r"""(?i), *\w*(?:pass|pwd|secret|key)\w* *:?= *["'][^"'\n]+["'] *, *["']""",
    "arguments": rf"(?i)(?:{PASSWORD_WORDS}|{KEY_WORDS}|{LOGS_IN}|{USES_KEY}|crypt\.hash|\s[-/]p\b)"
    rf"""[^\n]*["' ]{_NUMBERED}""",
    "members": r"""(?i)(?:secrets|passwords|tokens|keys|credentials)["']? ?"""
    r"""(?::|[:=] ?[\[({])\r?\n""",
    "named_later": r"""(?i)",\s*"?(?:name|key|for\w+)"?: ?"[\w.-]*(?:pass|secret|token|key)""",
    "kubernetes": r"""kind"?: *["']?[Ss]ecret\b""",
    "base64": rf"""(?:^|[\s"'`=:>(])(?:{_ENCODED_ASCII}){{5}}""",
    "escaped": r"""(?i)(?:pass|pwd|secret|token|key|auth)[\w-]*[ :=(]*"""
    r"""(?:\\+["']|&quot;|%3d|%22|\x1b)"""
    r"|\\u00[2-7][0-9a-f]|&#(?:x[2-7][0-9a-f]|[3-9]\d|1[0-2]\d);|[a-z0-9:]\\/",
}
