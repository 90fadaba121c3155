import hashlib
import random
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.brain.record import Record
from gitsentry.detect.redaction import redact, redact_json
from gitsentry.detect.rules import formats, shape

CHOSEN = "Hollow" + "Oak_71x"
TOKEN = shape.example(formats.FORMATS["gitlab-token"], random.Random(2))
COMMIT, UUID = hashlib.sha1(b"a").hexdigest(), uuid.uuid5(uuid.NAMESPACE_DNS, "a")
PIECES = (
    *(TOKEN, CHOSEN, "password", "api_key", "token", " is ", "=", ": ", '"', "'", "\\", "\n", " "),
    *("://u:", "@h", "[REDACTED:jwt]", "Bearer ", "é", "\udc80", "mysql -p", "&quot;", "\0", ";"),
)


@pytest.mark.parametrize(
    "text",
    [
        "the db password is {}",
        "Staging password: {}. Do not share it",
        "I changed the password to {} yesterday",
        "log in with admin / password {}",
        "mysql -h db -uroot -p{} shop",
        "export PGPASSWORD='{}' && psql",
        ".env:3:DB_PASSWORD={}",
        "deploy --password {} --fast",
        'DB_PASSWORD="{0}" and again {0}',
    ],
)
def test_passwords_in_prose_and_commands(text):
    redacted = redact(text.format(CHOSEN))
    assert CHOSEN not in redacted and "[REDACTED:" in redacted


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed token refresh in {COMMIT}, see session {UUID}",
        f"auth: {COMMIT}",
        f"The key commit is {COMMIT}",
        "The password is hashed with bcrypt, and the token is rotated every 24h.",
        "The password was reset. Password: required. The secret is in 1Password.",
        "Chose JWT with refresh tokens for auth: RS256, key_id=2024-rotation",
        "tests pass: 128/128; first pass: tokenizer_v2",
        "password = hash_password(user.password2)",
        "mkdir -p build2024 && mysql -u root -p shop",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_redaction_is_idempotent_and_keeps_lines(text):
    once = redact(f"{text} {TOKEN} ")
    assert redact(once) == once and not once.endswith(f"{TOKEN} ")
    assert once.count("\n") == text.count("\n")


def test_threads_share_the_scanner():
    text = "word " * 20_000 + TOKEN
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(redact, [text] * 40)) == {
            text.replace(TOKEN, "[REDACTED:gitlab-token]")
        }


def test_a_field_is_judged_with_its_name(repo):
    data = {"rows": [{"password": CHOSEN, "count": 1}], "id": COMMIT}
    clean = {"rows": [{"password": "[REDACTED:generic-password]", "count": 1}], "id": COMMIT}
    assert redact_json(data) == clean
    assert repo.project().ledger.append(Record("note", "A row", data=data)).data == clean


def test_a_bad_cache_changes_nothing(repo, tmp_path):
    def redacts(cache):
        code = "from gitsentry.detect.redaction import redact; print(redact(input()))"
        done = repo.run(sys.executable, "-c", code, input=TOKEN, env={"XDG_CACHE_HOME": str(cache)})
        return done.stdout == "[REDACTED:gitlab-token]\n"

    assert redacts(tmp_path)
    [file] = (tmp_path / "gitsentry").iterdir()
    size = file.stat().st_size
    file.write_bytes(file.read_bytes()[:5000])
    assert redacts(tmp_path) and file.stat().st_size == size
    assert redacts(file / "not-a-folder")
