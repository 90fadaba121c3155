"""A PostgreSQL server of one's own, on a socket in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import psycopg

NOBODY = 65534


class Postgres:
    def __init__(self, initdb: str, settings: str = "") -> None:
        self._programs = Path(initdb).resolve().parent
        self._databases = 0
        # Short, for the socket's sake, and outside folders that only root may enter.
        self.folder = tempfile.mkdtemp(prefix="pg")
        self._user = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            os.chown(self.folder, NOBODY, NOBODY)
            self._user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        self._run("initdb", "-D", "data", "-U", "sentry", "-A", "trust", "-E", "UTF8", "--no-sync")
        with open(Path(self.folder, "data/postgresql.conf"), "a") as config:
            config.write(
                f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\nfsync = off\n"
                + settings
            )

    def __enter__(self) -> "Postgres":
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-D", "data", "-l", "log")

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-D", "data", "-m", "fast")

    def has_pgvector(self) -> bool:
        with psycopg.connect(self._url("postgres")) as db:
            query = "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
            return bool(db.execute(query).fetchone())

    def new_database(self) -> str:
        """The URL of an empty database."""
        self._databases += 1
        with psycopg.connect(self._url("postgres"), autocommit=True) as db:
            db.execute(f"CREATE DATABASE team{self._databases}")
        return self._url(f"team{self._databases}")

    def _url(self, database):
        return f"postgresql://sentry@{quote(self.folder, safe='')}/{database}"

    def _run(self, program, *args):
        done = subprocess.run(
            [self._programs / program, *args],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "LC_ALL": "C"},
            capture_output=True,
            text=True,
            **self._user,
        )
        assert done.returncode == 0, done.stdout + done.stderr
