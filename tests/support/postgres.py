"""A real PostgreSQL server on a loopback port, in a folder of its own."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "stand-in-password"


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if found[-1]:
        return Path(found[-1]).parent
    reason = "PostgreSQL is not installed (apt-get install postgresql)"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


class Postgres:
    """Serves inside a `with` block. `new_database()` gives a URL; only the newest two last."""

    def __init__(self):
        self._programs = _programs()
        self._numbers = itertools.count(2)
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="agentkit-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
            shutil.chown(self._folder / "password", self._user)
        options = "-U editor -A md5 --pwfile password -E UTF8 --no-locale --no-sync"
        self._run("initdb", *options.split())
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -F"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "fast")

    def url(self, database):
        return f"postgresql://editor:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg

        number = next(self._numbers)
        name = f"test_{number}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            # Files are much quicker to remove before the system has written them out.
            connection.execute(f"DROP DATABASE IF EXISTS test_{number - 2} (FORCE)")
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        done = subprocess.run(
            command, cwd=self._folder, user=self._user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
