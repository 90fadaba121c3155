"""The real command as a server, and a browser to look at it."""

import json
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

_QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


class Server:
    def __init__(self, folder, program=("git-sentry",)):
        argv = [*program, "dashboard", "--port", "0", "--json"]
        self.process = subprocess.Popen(argv, cwd=folder, stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.address, self.token = self.url.split("#token=")
        self.port = urlsplit(self.url).port

    def request(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port)
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        connection.request(method, path, body, {k: v for k, v in headers.items() if v})
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def ask(self, name, status=200, **fields):
        response = self.request("POST", f"/api/{name}", json.dumps(fields))
        assert response.status == status, response.text
        return json.loads(response.text)

    def close(self):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()


@contextmanager
def chromium(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET.split())
