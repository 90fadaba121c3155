"""What hosted services and shared machines do that a plain remote does not."""

import os
import uuid

import pytest
from botocore.exceptions import ClientError

from gitsentry.sync import address
from gitsentry.sync.transports.contract import Raced, Unreachable
from tests.sandbox import Sandbox

# Refuses large files in GitHub's words.
SIZE_LIMIT = """#!/bin/sh
read old new ref
if git ls-tree -rl "$new" | awk '$4 > 30000 { big = 1 } END { exit !big }'; then
  printf 'error: Trace: 1f\\nerror: See the manual.\\nerror: Trace: 2f\\n'
  echo "error: File x is 108.00 MB; this exceeds GitHub's file size limit of 100.00 MB"
  exit 1
fi
"""


@pytest.fixture
def host(tmp_path):
    remote = Sandbox.create(tmp_path / "host.git", "--bare")
    (hook := remote.path / "hooks/pre-receive").parent.mkdir(exist_ok=True)
    hook.write_text(SIZE_LIMIT)
    hook.chmod(0o755)
    (tmp_path / "big").write_bytes(os.urandom(70_000))
    return str(remote.path)


def test_a_large_object_goes_to_a_git_host_in_parts(a, b, host, tmp_path, monkeypatch):
    monkeypatch.setattr("gitsentry.sync.transports.git.PART", 30_000)
    ours, theirs = (address.connect(machine.project(), host) for machine in (a, b))
    ours.upload("one.work.age", str(tmp_path / "big"))
    theirs.upload("two.work.age", str(tmp_path / "big"))
    assert [stat.size for stat in theirs.list().values()] == [70_000, 70_000]
    theirs.delete(["two.work.age"], purge=True)
    theirs.download("one.work.age", str(tmp_path / "got"))
    assert (tmp_path / "got").read_bytes() == (tmp_path / "big").read_bytes()


def test_a_git_hosts_size_limit_is_named(a, host, tmp_path):
    with pytest.raises(Unreachable, match="file size limit") as error:
        address.connect(a.project(), host).upload("one.work.age", str(tmp_path / "big"))
    assert "password" not in error.value.remedy


def test_a_bucket_with_object_lock(a, b, s3):
    client, _ = s3
    client.create_bucket(Bucket=(bucket := uuid.uuid4().hex), ObjectLockEnabledForBucket=True)
    rule = {"DefaultRetention": {"Mode": "COMPLIANCE", "Days": 1}}
    client.put_object_lock_configuration(
        Bucket=bucket, ObjectLockConfiguration={"ObjectLockEnabled": "Enabled", "Rule": rule}
    )
    doomed, _ = a.notes("doomed", "kept")
    a.join(f"s3://{bucket}", endpoint=client.meta.endpoint_url)
    a.erase(doomed)
    a.sync()
    b.join(f"s3://{bucket}", endpoint=client.meta.endpoint_url)
    assert b.texts() == ["kept"] and b"doomed" not in b.on_remote()
    assert client.list_object_versions(Bucket=bucket)["DeleteMarkers"]


def answering(a, s3, code, message):
    """A transport whose conditional writes get this answer, and the headers of its other puts."""
    client, bucket = s3
    transport = address.connect(a.project(), f"s3://{bucket}?endpoint={client.meta.endpoint_url}")
    sent = []

    def refuse(params, **_):
        if "If-None-Match" in params["headers"]:
            raise ClientError({"Error": {"Code": code, "Message": message}}, "PutObject")
        sent.append(params["headers"])

    transport._client.meta.events.register("before-call.s3.PutObject", refuse)
    return transport, sent


def test_a_server_without_conditional_writes(a, s3, tmp_path):
    transport, sent = answering(a, s3, "NotImplemented", "A header is not implemented")
    (tmp_path / "small").write_bytes(b"content")
    transport.upload("1.keys.age", str(tmp_path / "small"))
    with pytest.raises(Raced):
        transport.upload("1.keys.age", str(tmp_path / "small"))
    transport.download("1.keys.age", str(tmp_path / "got"))
    assert (tmp_path / "got").read_bytes() == b"content"
    assert [headers["Content-MD5"] for headers in sent] == ["mgNkuembtIDdJeHwKEyFVQ=="]


def test_s3_tells_what_the_server_said_and_does_not_blame_the_credentials(a, s3, tmp_path):
    (tmp_path / "small").write_bytes(b"content")
    transport, _ = answering(a, s3, "QuotaExceeded", "The bucket is full")
    with pytest.raises(Unreachable, match="The bucket is full") as error:
        transport.upload("1.keys.age", str(tmp_path / "small"))
    assert not error.value.remedy


@pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can give files away")
def test_a_repository_that_another_user_owns(pair):
    a, b = pair
    a.note("from the container")
    a.git("config", "--global", "--add", "safe.directory", a.path)
    for path in (a.path, *a.path.rglob("*")):
        os.lchown(path, 54321, 54321)
    a.sync()
    assert a.is_sound()
    a.sentry("maintain")
    assert b.sync().pulled == 1 and not a.project().faults()
