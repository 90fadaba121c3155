"""What the drivers of real agent clients share (Linux only).

Everything runs in a new network namespace holding only `lo`, with a rebuilt environment, a
throwaway HOME and a dummy key. The file system is NOT sandboxed: scripted tool calls really run.
"""

import argparse
import contextlib
import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
ROOT = str(Path(__file__).parent.parent)
INSIDE = "--inside-namespace"
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def isolate() -> None:
    """Re-exec in a new network namespace; refuse to go on unless only `lo` exists."""
    if INSIDE not in sys.argv:
        user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        argv = ["unshare", "--net", *user, sys.executable, *sys.argv, INSIDE]
        os.execvpe(argv[0], argv, {"PATH": os.defpath, "LANG": "C.UTF-8", "PYTHONPATH": ROOT})
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("refusing to run: the network namespace holds more than lo")
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


class ScriptedApi(ThreadingHTTPServer):
    """Each request that offers tools takes the next turn; after the last the model says "done"."""

    route = ""  # how the path of a model request ends

    def __init__(self, turns: list[Json]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns = list(turns)
        self.sent: list[list[str]] = []
        self.times: list[float] = []
        self.results: dict[str, Json] = {}
        self.tools: list[Json] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, request: Json) -> Iterator[Json]:
        raise NotImplementedError

    def next_turn(self, fresh: list[str]) -> Json:
        self.sent.append(fresh)
        self.times.append(time.monotonic())
        return self.turns.pop(0) if self.turns else {"text": "done"}

    def report(self, runs: list[Json]) -> Json:
        return {
            "runs": runs,
            "tool_results": [{"id": key, **value} for key, value in self.results.items()],
            "sent": self.sent,
            "times": self.times,
            "turns_left": len(self.turns),
            "tools": [tool.get("name", tool.get("type")) for tool in self.tools],
        }


class Handler(BaseHTTPRequestHandler):
    server: ScriptedApi

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.path.split("?")[0].endswith(self.server.route):
            self.send_error(404)
            return
        stream = self.server.answer(json.loads(raw))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr quiet."""


def environment(script: Json, home: Path) -> dict[str, str]:
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    return {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        **script.get("env", {}),
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
    }


def run(argv: list[str], prompt: str, repo: Path, env: dict[str, str], timeout: float) -> Json:
    pipe = subprocess.PIPE
    child = subprocess.Popen(
        argv,
        cwd=repo,
        env=env,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        text=True,
        start_new_session=True,
    )
    try:
        out, err = child.communicate(prompt, timeout)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        out, err = child.communicate()
    result: Json | str = out
    with contextlib.suppress(ValueError):
        result = json.loads(out)
    return {"exit_code": child.returncode, "result": result, "stderr": err}


def main(drive: Callable[[Path, Path, Json, Path, float], Json], usage: str | None) -> None:
    parser = argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("client", "repo", "script"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--home", type=Path, help="scratch directory to use as HOME and keep")
    parser.add_argument("--timeout", type=float, default=120, help="seconds per prompt")
    parser.add_argument(INSIDE, action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    isolate()
    repo = options.repo.resolve()
    script = json.loads(options.script.read_text().replace("{repo}", json.dumps(str(repo))[1:-1]))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = (options.home or Path(scratch)).resolve()
        report = drive(options.client.absolute(), repo, script, home, options.timeout)
    print(json.dumps(report, indent=1))
