"""Real keys, made at run time, however their lines are wrapped."""

import textwrap

import pytest
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from gitsentry.detect.redaction import redact
from tests.secrets.finding import found_in

WRAPPERS = {
    "none": "{line}",
    "grep": "deploy/certificates/production/server.pem:{n}:{line}",
    "log": "2031-04-26T12:36:{n:02}.104Z INFO [worker-3] {line}",
    "docker": "#6 0.2{n} {line}",
    "echo": 'echo "{line}" >> key.pem',
    "append": '    sb.append("{line}\\n");',
    "diff": "+{line}",
    "json": '{{"stream":"stdout","log":"{line}\\n","n":{n}}}',
    "crlf": "<p>{line}</p>\r",
}


@pytest.fixture(scope="module")
def keys():
    plain, locked = forms.NoEncryption(), forms.BestAvailableEncryption(b"a phrase")
    big, curve = rsa.generate_private_key(65537, 2048), ec.generate_private_key(ec.SECP256R1())
    small, form = ed25519.Ed25519PrivateKey.generate(), forms.PrivateFormat
    made = [(key, form.PKCS8, plain) for key in (big, curve, small)]
    made += [(key, form.TraditionalOpenSSL, plain) for key in (big, curve)]
    made += [(small, form.OpenSSH, plain), (big, form.PKCS8, locked)]
    return [key.private_bytes(forms.Encoding.PEM, *how).decode().splitlines() for key, *how in made]


def wrapped(lines, wrapper):
    return "".join(WRAPPERS[wrapper].format(line=line, n=n) + "\n" for n, line in enumerate(lines))


def assert_hidden(text, body):
    assert {rule for _, rule in found_in(text)} == {"private-key"}, text
    shown = redact(text)
    assert shown.count("\n") == text.count("\n")
    assert not [line for line in body if len(line) > 4 and line in shown], shown


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_key_is_found_with_and_without_its_armour(keys, wrapper):
    for lines in keys:
        assert_hidden(wrapped(lines, wrapper), lines[1:-1])
        assert_hidden(wrapped(lines[1:-1], wrapper), lines[1:-1])


@pytest.mark.parametrize("width", [24, 32, 76, 5000])
def test_a_body_is_found_at_any_width(keys, width):
    for lines in keys:
        body = textwrap.wrap("".join(lines[1:-1]), width)
        assert_hidden(wrapped(body, "echo"), body)


@pytest.mark.parametrize("wrapper", ["none", "grep"])
def test_the_end_of_a_key_is_found_without_its_beginning(keys, wrapper):
    assert_hidden(wrapped(keys[0][-8:], wrapper), keys[0][-8:-1])


def test_what_follows_a_key_stays_and_a_public_key_is_none(keys):
    assert redact(wrapped(keys[0][1:-1], "none") + "Done\n").endswith("\nDone\n")
    public = rsa.generate_private_key(65537, 2048).public_key()
    for form in (forms.PublicFormat.SubjectPublicKeyInfo, forms.PublicFormat.PKCS1):
        text = public.public_bytes(forms.Encoding.PEM, form).decode()
        assert not found_in(text)
        assert not found_in(f'if line == "-----BEGIN PRIVATE KEY-----":\n{text}')
