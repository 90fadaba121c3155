"""One contract for every transport, then what is particular to each."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gitsentry.base.errors import SentryError
from gitsentry.sync import address
from gitsentry.sync.transports.contract import Raced, Unreachable
from gitsentry.sync.transports.git import REF
from tests.sandbox import Sandbox


@pytest.fixture
def payload(tmp_path):
    (tmp_path / "payload").write_bytes(os.urandom(70_000) + b"\r\n\0")
    return tmp_path / "payload"


def opened(machine, url):
    transport = address.connect(machine.project(), url)
    transport.list()
    return transport


def test_contract(a, b, url, payload, tmp_path):
    ours, theirs = opened(a, url), opened(b, url)
    assert ours.list() == {}
    ours.upload("one.bundle.age", str(payload))
    theirs.upload("two.bundle.age", str(payload))  # without having seen the first
    listing = ours.list()
    assert {name: stat.size for name, stat in listing.items()} == {
        "one.bundle.age": 70_003,
        "two.bundle.age": 70_003,
    }
    assert theirs.list() == listing

    (tmp_path / "other").write_bytes(b"other")
    ours.upload("taken.keys.age", str(payload))
    with pytest.raises(Raced):
        theirs.upload("taken.keys.age", str(tmp_path / "other"))
    theirs.list()
    theirs.download("taken.keys.age", str(tmp_path / "got"))
    assert (tmp_path / "got").read_bytes() == payload.read_bytes()

    ours.delete(["one.bundle.age", "never.bundle.age"], purge=False)
    theirs.delete(["one.bundle.age", "taken.keys.age"], purge=True)
    assert ours.list() == {"two.bundle.age": listing["two.bundle.age"]}
    with pytest.raises(Raced):
        ours.download("one.bundle.age", str(tmp_path / "got"))


def test_a_folder_that_is_gone_is_not_made_again(pair, folder):
    folder.rename(folder.with_name("unmounted"))
    with pytest.raises(Unreachable, match="mounted"):
        pair[0].sync()
    assert not folder.exists()


def test_a_folders_other_files_are_left_alone(pair, folder):
    (folder / "taxes.age").write_text("mine")
    pair[0].sync(repair=True)
    assert (folder / "taxes.age").read_text() == "mine"


def test_a_folder_without_hard_links(a, b, folder, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    a.note("on a memory stick")
    a.join(folder)
    assert b.join(folder).pulled == 1


def test_s3_lists_in_pages_and_only_its_own_prefix(a, s3, monkeypatch):
    client, bucket = s3
    monkeypatch.setattr("gitsentry.sync.transports.s3.PAGE", 2)
    names = [f"{n}.bundle.age" for n in range(5)]
    for name in (*(f"p/{name}" for name in names), "p/sub/x.bundle.age", "p2/x.bundle.age"):
        client.put_object(Bucket=bucket, Key=name, Body=b"x")
    url = f"s3://{bucket}/p/?endpoint={client.meta.endpoint_url}"
    assert sorted(opened(a, url).list()) == names


def test_s3_profile_and_versions_of_erased_bundles(a, s3, home, monkeypatch):
    client, bucket = s3
    client.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    (home / ".aws").mkdir()
    (home / ".aws/credentials").write_text(
        "[work]\naws_access_key_id = {AWS_ACCESS_KEY_ID}\n"
        "aws_secret_access_key = {AWS_SECRET_ACCESS_KEY}\n".format_map(os.environ)
    )
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "nobody")
    doomed = a.note("doomed")
    a.join(f"s3://{bucket}", endpoint=client.meta.endpoint_url, region="us-east-1", profile="work")

    def versions():
        found = client.list_object_versions(Bucket=bucket)["Versions"]
        return {item["Key"] for item in found if ".bundle" in item["Key"]}

    before = versions()
    monkeypatch.setattr("gitsentry.sync.push.MAX_SMALL", 2)
    for number in range(3):  # so that a compaction, too, has deleted a bundle that held it
        a.note(f"note {number}")
        a.sync()
    a.erase(doomed)
    a.sync()
    assert len(versions()) == a.sync().objects - 1
    assert before.isdisjoint(versions())


def test_s3_retries_and_sends_no_optional_checksum(a, payload, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    requests = []

    class Flaky(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            requests.append({name.lower(): value for name, value in self.headers.items()})
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(503 if len(requests) == 1 else 200)
            self.send_header("Content-Length", "0")
            self.send_header("Connection", "close")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Flaky) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"s3://bucket?endpoint=http://127.0.0.1:{server.server_port}"
        address.connect(a.project(), url).upload("x.bundle.age", str(payload))
        server.shutdown()
    assert [headers["if-none-match"] for headers in requests] == ["*", "*"]
    assert not [name for name in requests[0] if "checksum" in name]


def test_s3_names_a_missing_bucket(a, s3_endpoint, s3):
    with pytest.raises(Unreachable, match="NoSuchBucket"):
        a.join("s3://no-such-bucket/x", endpoint=s3_endpoint)


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_the_projects_own_origin_keeps_its_branches(tmp_path, a, object_format):
    origin = Sandbox.create(tmp_path / "origin.git", "--bare", f"--object-format={object_format}")
    a = type(a).create(tmp_path / "work", f"--object-format={object_format}")
    a.commit({"file": "x"})
    a.git("remote", "add", "origin", "../origin.git")
    a.git("push", "-q", "origin", "main")
    theirs, ours = origin.git("for-each-ref"), a.git("for-each-ref")
    a.note("through origin")
    a.join("origin")
    assert origin.git("for-each-ref", "refs/heads", "refs/tags") == theirs
    assert a.git("for-each-ref") == ours

    origin.git("clone", "-q", ".", tmp_path / "fresh")
    fresh = type(a)(tmp_path / "fresh")
    assert "sentry" not in fresh.git("for-each-ref")
    fresh.join("origin")
    assert fresh.texts() == ["through origin"]


def test_an_erasure_leaves_a_git_remotes_history_and_every_mirror(a, b, tmp_path):
    remote = Sandbox.create(tmp_path / "remote.git", "--bare")
    doomed = a.note("doomed")
    a.join(remote.path)
    b.join(remote.path.as_uri())
    (line,) = [x for x in remote.git("ls-tree", REF).splitlines() if ".bundle" in x]
    blob = line.split()[2]
    a.erase(doomed)
    a.sync()
    b.sync()
    assert blob not in remote.git("rev-list", "--objects", "--all")
    for machine in (a, b):
        (mirror,) = (machine / ".git/sentry/sync").glob("mirror-*")
        assert blob not in Sandbox(mirror).git("cat-file", "--batch-all-objects", "--batch-check")


def test_credentials_in_a_url_are_never_shown(a, tmp_path):
    password = "pw" + os.urandom(6).hex()
    remote = Sandbox.create(tmp_path / "remote.git", "--bare")
    url = f"https://me:{password}@git.example.invalid/brain.git"
    a.git("config", f"url.{remote.path}.insteadOf", url)  # so nothing leaves this machine
    said = [a.sentry("sync", "init", url)]
    remote.path.rename(tmp_path / "moved")
    said += [a.sentry("sync", code=2), a.sentry("sync", "status")]
    text = "".join(done.stdout + done.stderr for done in said) + str(a.project().faults())
    assert "https://git.example.invalid/brain.git" in text
    assert password not in text


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("", "not a URL"),
        ("orign", "not a URL"),
        ("s3://", "not of the form"),
        ("s3://user:word@bucket/x", "no credentials"),
        ("s3://bucket/x?acl=public", "not of the form"),
        ("./missing.git", "no git repository"),
    ],
)
def test_a_bad_url_is_explained_and_not_stored(a, typed, complaint):
    with pytest.raises(SentryError, match=complaint):
        a.join(typed)
    assert not address.configured(a.project())


def test_a_folder_with_an_awkward_name(a, b, tmp_path):
    folder = tmp_path / "My Drive é" / "100%20 #1?"
    a.note("there")
    a.join(folder)
    assert b.join(folder.as_uri()).pulled == 1
    assert a.sync().objects == len(list(folder.iterdir()))


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.invalid:team/app.git",
        "https://me:word@example.invalid/team/app/",
        "ssh://git@example.invalid:2222/team/app.git",
    ],
)
def test_an_origin_is_the_same_however_it_is_reached(a, url):
    a.git("remote", "add", "origin", url)
    assert address.origin(a.project()) == "example.invalid/team/app"
