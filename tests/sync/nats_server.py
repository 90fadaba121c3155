"""A real NATS server on loopback, which can be stopped and started again over the same data."""

import json
import os
import socket
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection


class Nats:
    def __init__(self, program, folder, **settings):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._monitor = f"127.0.0.1:{free.getsockname()[1]}"
        self.password = "pw" + os.urandom(6).hex()
        self.url = f"nats://me:{self.password}@127.0.0.1:{self.port}/shop"
        self.data = folder / "data"
        folder.mkdir()
        usual = {
            "listen": f"127.0.0.1:{self.port}",
            "http": self._monitor,
            "jetstream": {"store_dir": str(self.data)},
            "authorization": {"user": "me", "password": self.password, "timeout": 60},
        }
        (folder / "nats.conf").write_text(json.dumps(usual | settings, indent=1))
        self._argv = [program, "--config", folder / "nats.conf"]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._process = subprocess.Popen(self._argv, stderr=subprocess.DEVNULL)
        while True:
            assert self._process.poll() is None
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)

    def connections(self):
        with closing(HTTPConnection(self._monitor)) as monitor:
            monitor.request("GET", "/connz")
            return json.load(monitor.getresponse())["num_connections"]

    def stop(self):
        self._process.terminate()
        self._process.wait()
