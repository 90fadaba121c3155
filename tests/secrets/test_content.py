import base64
import json
import random
import textwrap
from urllib.parse import quote
from xml.sax.saxutils import escape

import pytest
from cryptography.hazmat.primitives import serialization as form
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.detect import content
from gitsentry.detect.redaction import redact
from gitsentry.detect.rules.checksums import sign
from tests.secrets.finding import found_in

CHOSEN = "Hollow" + "Oak_71x"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_give_the_same_result(token, encoding, newline):
    text = newline.join((f"DB_PASSWORD={CHOSEN}", "# café", "", f"A={token}", ""))
    assert found_in(text.encode(encoding), ".env") == [(1, "generic-password"), (4, "github-token")]


def test_text_appended_in_another_encoding(token):
    assert found_in("a\r\n".encode("utf-16") + f"{token}\n".encode())
    assert found_in(b"a\n" + f"A={token}\r\n".encode("utf-16-le")) == [(2, "github-token")]


@pytest.mark.parametrize(
    "wrap",
    [
        json.dumps,
        lambda text: json.dumps(json.dumps(text)),
        lambda text: json.dumps(text).replace('\\"', "\\u0022"),
        lambda text: escape(text, {'"': "&quot;"}),
        lambda text: "body=" + quote(text, "{}"),
        lambda text: "blob: " + base64.b64encode(text.encode()).decode(),
    ],
)
def test_escapes_and_base64_hide_nothing(wrap):
    wrapped = wrap(json.dumps({"host": "db", "password": CHOSEN}))
    assert found_in(f"\n{wrapped}\n") == [(2, "generic-password")]
    assert not found_in(redact(wrapped)) and CHOSEN not in redact(wrapped)


@settings(max_examples=25)
@given(st.integers(-60, 10), st.sampled_from(["utf-8", "utf-16"]))
def test_a_token_is_found_once_wherever_a_large_file_is_cut(shift, encoding):
    token = sign("npm-token", "npm_" + random.Random(1).randbytes(18).hex())
    length = content.PIECE // (2 if encoding == "utf-16" else 1) + shift
    text = ("x" * 99 + "\n") * (length // 100) + " " * (length % 100) + f"{token}\n" + "y\n" * 99
    assert found_in(text.encode(encoding)) == [(length // 100 + 1, "npm-token")]


@pytest.mark.parametrize(
    ("make", "layout"),
    [
        (lambda: rsa.generate_private_key(65537, 1024), form.PrivateFormat.TraditionalOpenSSL),
        (lambda: ec.generate_private_key(ec.SECP256R1()), form.PrivateFormat.TraditionalOpenSSL),
        (ed25519.Ed25519PrivateKey.generate, form.PrivateFormat.PKCS8),
        (ed25519.Ed25519PrivateKey.generate, form.PrivateFormat.OpenSSH),
    ],
)
def test_private_keys(make, layout):
    key = make()
    pem = key.private_bytes(form.Encoding.PEM, layout, form.NoEncryption()).decode()
    lines = pem.splitlines()
    for text in (
        pem,
        pem.replace("\n", "\r\n"),
        pem.replace("\n", " "),
        json.dumps({"pem": pem}),
        textwrap.indent(pem, "    "),
        " +\n".join(f'"{line}\\n"' for line in lines),
        "".join(f"{number:6}\t{line}\n" for number, line in enumerate(lines)),
    ):
        assert found_in(f"\n{text}") == [(2, "private-key")], text
        assert not any(line in redact(text) for line in lines[1:-1] if len(line) > 4)
        assert redact(text).count("\n") == text.count("\n")
    assert found_in("client-key-data: " + base64.b64encode(pem.encode()).decode(), "config")
    der = key.private_bytes(form.Encoding.DER, form.PrivateFormat.PKCS8, form.NoEncryption())
    store = pkcs12.serialize_key_and_certificates(
        b"a", key, None, None, form.BestAvailableEncryption(b"a")
    )
    assert found_in(der, "a.der") == found_in(store, "a.p12") == [(1, "key-store")]
    public = key.public_key().public_bytes(
        form.Encoding.PEM, form.PublicFormat.SubjectPublicKeyInfo
    )
    assert not found_in(public)


def test_a_file_that_is_only_a_credential():
    assert found_in(random.Random(1).randbytes(16).hex(), "config/master.key")
    assert found_in(f"{CHOSEN}\n", "secrets/db_password.txt") == [(1, "credential-file")]
    assert not found_in(random.Random(1).randbytes(20).hex(), "REVISION")


def test_a_comment_allows_only_its_line(make_token):
    text = (
        f"{make_token()} # gitleaks:allow\n{make_token()}\n"
        f"# pragma: allowlist nextline secret\n{make_token()}"
    )
    pieces = iter([text.encode()])
    secrets = content.secrets_in(lambda size: next(pieces), "a.py")
    assert [secret.commented for secret in secrets] == [True, False, True]
