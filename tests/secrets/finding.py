from io import BytesIO

from gitsentry.detect.content import secrets_in


def found_in(content, path="notes.txt"):
    """The line and rule of each secret."""
    data = content.encode() if isinstance(content, str) else content
    return [(secret.line, secret.rule) for secret in secrets_in(BytesIO(data).read, path)]
