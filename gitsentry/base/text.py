"""Showing other people's text without letting it act."""

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROLS if chr(code) not in "\n\t"}


def printable(text: str) -> str:
    """Spell out terminal escapes, direction overrides and the bytes of non-UTF-8 names."""
    safe = text.replace("\r\n", "\n").translate(_ESCAPES)
    return safe.encode("utf-8", "backslashreplace").decode()


def one_line(text: str, width: int = 100) -> str:
    """Shorten to one line. Redact first: a secret that was cut in two is not recognised."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some(names: "list[str] | tuple[str, ...]", most: int = 5) -> str:
    """`a, b, c and 4 more`."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")
