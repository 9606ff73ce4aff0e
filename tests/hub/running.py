"""A real PostgreSQL, and real hub servers, each a child of the process that wants it."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import httpx
import psycopg

MISSING = "no PostgreSQL with pgvector for the hub's tests: see `.ci/postgres`"


def find_postgres():
    """The folder of a PostgreSQL that has pgvector, if there is one."""
    folders = [
        os.environ.get("HOLDFAST_TEST_POSTGRES"),
        *os.get_exec_path(),
        *Path("/usr/lib/postgresql").glob("*/bin"),
    ]
    for folder in (Path(each) for each in folders if each):
        if (folder / "initdb").is_file() and (folder / "pg_config").is_file():
            shared = subprocess.run([folder / "pg_config", "--sharedir"], capture_output=True, text=True, check=False)
            if Path(shared.stdout.strip(), "extension", "vector.control").is_file():
                return folder
    return None


class Postgres:
    """A server with a folder of its own, reached through a socket in that folder."""

    def __init__(self, programs, standby_of=None, **settings):
        self._programs, self._numbers = programs, count()
        self._settings = {"listen_addresses": "", "fsync": "off"} | settings
        self.folder = Path(tempfile.mkdtemp(prefix="holdfast-pg-"))
        self._user = {"user": "nobody", "extra_groups": []} if os.getuid() == 0 else {}
        if self._user:
            shutil.chown(self.folder, "nobody")
        data = ["-D", self.folder / "data", "--no-sync"]
        if standby_of:
            command = ["pg_basebackup", *data, "-R", "-c", "fast", "-d", standby_of.address("postgres")]
        else:
            command = ["initdb", *data, "-U", "holdfast", "-A", "trust", "-E", "UTF8", "--locale", "C"]
        subprocess.run(
            [programs / command[0], *command[1:]], cwd=self.folder, check=True, capture_output=True, **self._user
        )
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def address(self, database, user="holdfast"):
        return f"postgresql://{user}@/{database}?host={self.folder}&port=5432"

    def start(self):
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        command = [self._programs / "postgres", "-D", "data", "-k", self.folder, "-p", "5432", *options]
        with open(self.folder / "log", "ab") as log:
            self._process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **self._user)
        deadline = time.monotonic() + 120
        while True:
            try:
                return psycopg.connect(self.address("postgres")).close()
            except psycopg.OperationalError:
                assert self._process.poll() is None and time.monotonic() < deadline, (self.folder / "log").read_text()
                time.sleep(0.05)

    def stop(self):
        """Stop as a crash does: with no checkpoint, so that the next start has to recover."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def new_database(self, options=""):
        name = f"hub{next(self._numbers)}"
        sql(self.address("postgres"), f"CREATE DATABASE {name} {options}")
        return self.address(name)


def sql(address, statement, values=None):
    with psycopg.connect(address, autocommit=True, options="-c search_path=holdfast,public") as database:
        cursor = database.execute(statement, values)
        return cursor.fetchall() if cursor.description is not None else None


class Server:
    """`holdfast hub serve`, on a free port of this machine."""

    def __init__(self, address, *flags):
        command = [sys.executable, "-m", "holdfast", "hub", "serve", "--db", address, "--port", "0", *map(str, flags)]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command, cwd=tempfile.gettempdir(), stdout=subprocess.PIPE, stderr=self._log, text=True
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.log()
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.http.close()
        self.process.stdout.close()
        self._log.close()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    def ask(self, token, question, **fields):
        return self.http.post(f"/v1/{question}", json=fields, headers=bearer(token))


def bearer(token):
    return {"Authorization": f"Bearer {token}"}
