"""What is particular to NATS as a transport."""

import os
import shutil

import pytest

from gitsentry.base.errors import SentryError
from gitsentry.sync import address
from gitsentry.sync.refusals import RolledBack
from gitsentry.sync.transports import nats_url
from gitsentry.sync.transports.contract import Raced, Unreachable
from gitsentry.sync.transports.nats import Stream
from tests.sandbox import tool
from tests.sync.nats_server import Nats


def server(tmp_path, **settings):
    return Nats(tool("nats-server"), tmp_path / "special", **settings)


def parts(stream):
    return stream._run(lambda: stream._subjects("parts"))


def test_an_object_larger_than_the_servers_messages(tmp_path):
    (tmp_path / "big").write_bytes(content := os.urandom(50_000))
    with server(tmp_path, max_payload=8192) as small:
        stream = Stream(nats_url.parse(small.url))
        stream.upload("big.work.age", str(tmp_path / "big"))
        stream.download("big.work.age", str(tmp_path / "got"))
        assert len(parts(stream)) > 6
        stream.delete(["big.work.age"], purge=False)
        assert not parts(stream)
    assert (tmp_path / "got").read_bytes() == content


@pytest.mark.parametrize("rival", ["takes the name", "purges"])
def test_an_upload_that_is_overtaken_leaves_nothing(nats, tmp_path, rival):
    ours, theirs = (Stream(nats_url.parse(nats.url)) for _ in range(2))
    (tmp_path / "ours").write_bytes(b"ours")
    (tmp_path / "theirs").write_bytes(b"theirs")
    relabel = ours._relabel

    async def late(*args):
        if rival == "purges":
            theirs.delete([], purge=True)
            assert not parts(theirs)
        else:
            theirs.upload("1.keys.age", str(tmp_path / "theirs"))
        return await relabel(*args)

    ours._relabel = late
    with pytest.raises(Raced):
        ours.upload("1.keys.age", str(tmp_path / "ours"))
    if rival == "purges":
        assert theirs.list() == {}
        theirs.upload("1.keys.age", str(tmp_path / "theirs"))
    ours.download("1.keys.age", str(tmp_path / "got"))
    assert (tmp_path / "got").read_bytes() == b"theirs"
    assert len(parts(ours)) == 1


def test_the_server_holds_only_ciphertext_and_its_loss_is_repaired(a, b, nats):
    a.note("the invoices are rounded half up")
    a.join(nats.url)
    nats.stop()
    stored = b"".join(p.read_bytes() for p in nats.data.rglob("*") if p.is_file())
    assert b"age-encryption" in stored and b"invoices" not in stored
    shutil.rmtree(nats.data)
    nats.start()
    with pytest.raises(RolledBack):
        a.sync()
    a.sync(repair=True)
    assert b.join(nats.url).pulled == 1


def test_the_password_is_never_shown(a, nats):
    said = [a.sentry("sync", "init", nats.url)]
    nats.stop()
    said += [a.sentry("sync", code=2), a.sentry("sync", "status"), a.sentry("config")]
    text = "".join(done.stdout + done.stderr for done in said) + str(a.project().faults())
    assert f"nats://127.0.0.1:{nats.port}/shop" in text and "server runs" in text
    assert nats.password not in text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"authorization": {"user": "me", "password": "another"}}, "Authorization Violation"),
        ({"jetstream": False}, "JetStream is off"),
    ],
)
def test_a_refusal_names_its_cause(a, tmp_path, settings, cause):
    with server(tmp_path, **settings) as refusing, pytest.raises(Unreachable, match=cause) as error:
        a.join(refusing.url)
    assert refusing.password not in str(error.value)
    assert not address.configured(a.project())


def test_a_token_and_the_default_name(a, tmp_path):
    with server(tmp_path, authorization={"token": "a/b c", "timeout": 60}) as guarded:
        assert a.join(f"NATS://a%2Fb%20c@127.0.0.1:{guarded.port}/").created
    assert "a%2Fb" not in a.sentry("config", "sync.url").stdout


@pytest.mark.parametrize(
    "rest", ["", "127.0.0.1:99999", "127.0.0.1/a.b", "127.0.0.1/a/b", "me:two words@127.0.0.1"]
)
def test_a_bad_url_is_explained_without_being_repeated(a, rest):
    with pytest.raises(SentryError, match="not of the form") as error:
        a.join(f"nats://{rest}")
    assert "words" not in str(error.value)
