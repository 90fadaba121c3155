import os
import shutil
import socket
import subprocess
import time
import uuid

import pytest

from gitsentry.sync.keys import Key
from tests.sandbox import TOOL_FOLDERS, Sandbox, tool
from tests.sync.machines import Machine
from tests.sync.nats_server import Nats

S3_USER, S3_PASSWORD = "dummy", "dummy-dummy"


@pytest.fixture(autouse=True)
def key(home, monkeypatch):
    key = Key()
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", key.secret)
    return key


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "remote"


@pytest.fixture
def a(repo):
    return Machine(repo.path)


@pytest.fixture
def b(a):
    return a.clone("b")


@pytest.fixture
def pair(a, b, folder):
    """Two machines on one folder, which both hold one note."""
    a.note("first")
    a.join(folder)
    b.join(folder)
    return a, b


@pytest.fixture(scope="session")
def s3_endpoint(tmp_path_factory):
    """MinIO on loopback, or moto's server where it is not installed."""
    folders = os.pathsep.join([*map(str, TOOL_FOLDERS), os.environ["PATH"]])
    if not shutil.which("minio", path=folders) and not os.environ.get("CI"):
        from moto.server import ThreadedMotoServer

        moto = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        moto.start()
        yield "http://{}:{}".format(*moto.get_host_and_port())
        moto.stop()
        return
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    data = tmp_path_factory.mktemp("minio")
    env = {"MINIO_ROOT_USER": S3_USER, "MINIO_ROOT_PASSWORD": S3_PASSWORD, "HOME": str(data)}
    env |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "PATH": os.environ["PATH"]}
    argv = [tool("minio"), "server", "--quiet", "--address", f"127.0.0.1:{port}", data / "disk"]
    with subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            while not _listens(port):
                assert server.poll() is None
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def s3(s3_endpoint, monkeypatch):
    """A client, and the name of a new bucket."""
    import boto3
    from botocore.config import Config

    monkeypatch.setenv("AWS_ACCESS_KEY_ID", S3_USER)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", S3_PASSWORD)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    patient = Config(retries={"mode": "standard", "total_max_attempts": 10})
    client = boto3.client("s3", endpoint_url=s3_endpoint, region_name="us-east-1", config=patient)
    client.create_bucket(Bucket=(bucket := uuid.uuid4().hex))
    return client, bucket


@pytest.fixture
def nats(tmp_path):
    with Nats(tool("nats-server"), tmp_path / "nats") as server:
        yield server


@pytest.fixture(params=["folder", "git", "s3", "nats"])
def url(request, tmp_path):
    """An empty remote of each kind."""
    if request.param == "s3":
        client, bucket = request.getfixturevalue("s3")
        return f"s3://{bucket}/team/brain?endpoint={client.meta.endpoint_url}"
    if request.param == "nats":
        return request.getfixturevalue("nats").url
    if request.param == "git":
        return str(Sandbox.create(tmp_path / "remote.git", "--bare").path)
    (tmp_path / "remote").mkdir()
    return (tmp_path / "remote").as_uri()
