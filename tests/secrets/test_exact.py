"""Values that are known in advance: from ignored env files, and in a stream."""

import base64
import html
import json
import os
import shlex
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.brain.record import Record
from gitsentry.detect import dotenv
from gitsentry.detect.exact import Masker
from gitsentry.detect.redaction import redact
from gitsentry.detect.source import Known, Rules

VALUE = 'grü n/"tea"&<co>+' + "'s cake?"
SPELLINGS = {
    "plain": str,
    "url": quote,
    "form": quote_plus,
    "json": lambda value: json.dumps(value).replace("/", "\\/"),
    "json twice": lambda value: json.dumps(json.dumps(value)),
    "bytes": lambda value: repr(value.encode()),
    "html": html.escape,
    "shell": shlex.quote,
    "hex": lambda value: value.encode().hex(),
    "HEX": lambda value: value.encode().hex().upper(),
    "base64": lambda value: base64.b64encode(value.encode()).decode(),
    "basic": lambda value: base64.b64encode(f"ann:{value}".encode()).decode(),
    "url-safe": lambda value: base64.urlsafe_b64encode(f"a={value}~~~".encode()).decode(),
    "wrapped": lambda value: base64.encodebytes(f"{'-' * 45}{value}\n".encode()).decode(),
}


def streamed(data, sizes, value=VALUE):
    masker, shown = Masker([Known("A", value)]), b""
    for size in sizes:
        shown, data = shown + (masker.feed(data[:size]) if data else b""), data[size:]
    return shown + (masker.feed(data) if data else b"") + masker.feed(b"")


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("value", [VALUE, "marmalade", "k7/" * 40], ids=["odd", "word", "long"])
def test_every_spelling_is_hidden_whole_and_in_pieces(spelling, value):
    text = f"got {SPELLINGS[spelling](value)} back\n"
    shown = redact(text, "", Rules(known=(Known("A", value),)))
    assert shown.startswith("got ") and "[REDACTED:A]" in shown and shown.endswith(" back\n")
    assert shown.count("\n") == text.count("\n")
    for size in (1, 7, 1000):
        assert streamed(text.encode(), [size] * 1000, value).decode() == shown


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([b"marma", b"lade", b"marmalade", b"\n", b"\xff", b" ", b"m"])),
    st.lists(st.integers(1, 12)),
)
def test_where_a_stream_is_cut_changes_nothing(parts, sizes):
    data = b"".join(parts)
    assert streamed(data, sizes, "marmalade") == data.replace(b"marmalade", b"[REDACTED:A]")


def test_a_stream_is_held_only_where_a_value_may_begin():
    masker = Masker([Known("A", "marmalade")])
    for said in (b"ready\n", b"warm\n", b"Continue? "):
        assert masker.feed(said) == said
    assert masker.feed(b"a marm") == b"a "
    assert masker.feed(b"ot\n") == b"marmot\n"


def test_a_short_value_counts_only_as_a_word_and_a_mark_stays():
    rules = Rules(known=(Known("OAK", "oak7"), Known("RED", "REDACTED")))
    assert redact("oak7 cloak7", "", rules) == "[REDACTED:OAK] cloak7"


@pytest.mark.parametrize(
    ("line", "secrets"),
    [
        ("DB_PASS=marmalade", ["marmalade"]),
        ("export WIFI = 'blue giraffe' # upstairs", ["blue giraffe"]),
        ("WIFI=青いキリン", ["青いキリン"]),
        ("DOOR_PIN=4711 # front", ["4711"]),
        ('A_SECRET="two\\nlines \\"x\\""', ['two\nlines "x"']),
        ("DATABASE_URL=postgres://app:marmalade" + "@localhost/shop", ["marmalade"]),
        ("DATABASE_URL=postgres://postgres:postgres@localhost/shop", []),
        ("DEBUG=true\nHOST=localhost\nPORT=5432\nNODE_ENV=development\nAUTH=false", []),
        ("API_KEY=your_api_key_here\nDB_PASSWORD=changeme\nTOKEN=\nSECRET=${OTHER}", []),
        ("APP_NAME=Marmalade\nAWS_REGION=eu-central-1\nOPENAI_MODEL=gpt-4o-mini", []),
        ("UPLOADS=./var/uploads\nUPSTREAM=api.corp.io:443\nADMIN=ann@corp.io\nLIMIT=10000000", []),
        ("API_URL=https://api.corp.io/v1\nKEY_FILE=certs/a.pem\nTZ=Europe/Berlin", []),
    ],
)
def test_which_values_are_secrets(line, secrets):
    assert [known.value for known in dotenv.secrets_of(line + "\n")] == secrets


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("path", [".env", "api/.env.local", "private/prod.env"])
def test_the_values_of_ignored_env_files_are_redacted(repo, path, encoding):
    repo.commit({".gitignore": ".env*\nprivate/\n"})
    repo.write({path: "A=1\rDB_PASS=marmalade\r\nDEBUG=true\r\n".encode(encoding)})
    assert repo.project().redact("true: marmalade") == "true: [REDACTED:DB_PASS]"


def test_a_change_is_seen_at_once_and_no_value_is_stored(repo):
    repo.commit({".gitignore": ".env\n", "about.txt": "Made by Quillfeather\n"})
    project = repo.project()
    project.ledger.append(Record("note", "marmalade is for breakfast"))
    repo.write({".env": "DB_PASS=gooseberry\nBRAND=Quillfeather\nWIFI=bluegiraffe\n"})
    text = "gooseberry Quillfeather bluegiraffe"
    assert project.redact(text) == "[REDACTED:DB_PASS] Quillfeather [REDACTED:WIFI]"
    project.ledger.append(Record("note", text))
    repo.write({".env": "DB_PASS=elderberry\n"})
    assert project.redact("gooseberry elderberry") == "gooseberry [REDACTED:DB_PASS]"
    for folder, _, files in os.walk(project.home):
        for name in files:
            with open(os.path.join(folder, name), "rb") as file:
                assert b"berry" not in file.read(), name


@pytest.mark.parametrize("path", [".env", "new/api/.env.local"])
def test_the_values_of_an_env_file_that_nobody_has_ignored_yet_are_redacted(repo, path):
    repo.write({path: "WIFI=bluegiraffe\n"})
    assert repo.project().redact("a bluegiraffe here") == "a [REDACTED:WIFI] here"


def test_a_tracked_env_file_is_left_to_the_scanner(repo):
    repo.commit({".env": "WIFI=bluegiraffe\n"})
    assert repo.project().redact("a bluegiraffe here") == "a bluegiraffe here"


def test_an_agent_cannot_write_a_mark_over_such_a_value(repo):
    repo.write({".gitignore": ".env\n", ".env": "WIFI=bluegiraffe\n"})
    given = {"file_path": str(repo / ".env"), "content": "WIFI=[REDACTED:WIFI]\nA=1\n"}
    reply = repo.hook("PreToolUse", tool_name="Write", tool_input=given)
    assert reply["permissionDecision"] == "deny"
