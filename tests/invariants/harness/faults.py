"""Run a command in a forked process, and make one of its file-system steps the last, or the first to fail.

Python's audit events announce each step before it is taken, so the product needs no hooks for this. A step is a
file opened for writing, a flush, a rename, a deletion, a new folder, a mode, an SQLite commit or a run of git.
"""

import errno
import io
import json
import os
import pkgutil
import signal
import sqlite3
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import NamedTuple

import holdfast

FAULTS = ("kill", "torn", "interrupt", "full", "read-only")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_EVENTS = {"os.rename": "rename", "os.remove": "remove", "os.mkdir": "mkdir", "os.rmdir": "rmdir", "os.chmod": "chmod"}
_NEED_SPACE = ("open", "flush", "mkdir", "commit")


class Run(NamedTuple):
    """`status` is negative for a signal. `steps` are pairs of a verb and a path."""

    status: int
    output: str
    steps: list

    @property
    def envelope(self):
        """What the command printed, if it got as far as that."""
        try:
            return json.loads(self.output)
        except ValueError:
            return {}

    @property
    def acknowledged(self):
        return self.envelope.get("ok", False)


def run(arguments, cwd, *, actor="human", fault=None, at=0, sandbox=(), format="json", stdin=""):
    """Run a command line. No step may write below the `sandbox` folders.

    The fault strikes at step number `at`, or if that is text, at the first step with it in its path.
    """
    _import_everything()
    with tempfile.TemporaryFile(dir=scratch()) as output, tempfile.TemporaryFile(dir=scratch()) as trace:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if not child:
            words = [*map(str, arguments), "--format", format]
            _be_the_command(words, cwd, actor, stdin, output.fileno(), _Steps(trace.fileno(), fault, at, sandbox))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        trace.seek(0)
        return Run(status, output.read().decode(), [tuple(json.loads(line)) for line in trace])


def _be_the_command(arguments, cwd, actor, stdin, output, steps):
    status = 70
    try:
        from holdfast.cli.dispatch import dispatch
        from holdfast.hooks.main import main as hook

        os.chdir(cwd)
        os.environ["HOLDFAST_ACTOR"] = actor
        sys.dont_write_bytecode = True
        with open(output, "w") as sys.stdout, io.TextIOWrapper(io.BytesIO(stdin.encode())) as sys.stdin:
            sys.stderr = sys.stdout
            steps.watch()
            try:
                status = hook(arguments[1:]) if arguments[0] == "hook" else dispatch(arguments)
            except BaseException:
                traceback.print_exc()
    finally:
        os._exit(status)


class _Steps:
    def __init__(self, trace, fault, at, sandbox):
        self._trace, self._fault, self._at = trace, fault, at
        self._sandbox = tuple(f"{folder}{os.sep}" for folder in sandbox)
        self._count = 0
        self._opened = {}

    def watch(self):
        fsync, connect, open_descriptor = os.fsync, sqlite3.connect, os.open

        def opening(path, *more, **named):
            descriptor = open_descriptor(path, *more, **named)
            self._opened[descriptor] = path
            return descriptor

        def flushing(descriptor):
            self._take("flush", self._path_of(descriptor))
            fsync(descriptor)

        def connecting(path, *more, **named):
            connection = connect(path, *more, **named)
            if self._fault in (None, "kill"):  # SQLite swallows what a callback raises.
                connection.set_trace_callback(lambda sql: sql == "COMMIT" and self._take("commit", path))
            return connection

        os.fsync, sqlite3.connect, os.open = flushing, connecting, opening
        sys.addaudithook(self._audit)

    def _path_of(self, descriptor):
        path = self._opened.get(descriptor, "")
        return path if os.path.exists(path) and os.path.samestat(os.stat(path), os.fstat(descriptor)) else ""

    def _audit(self, event, values):
        if event == "open" and not isinstance(values[0], int) and values[2] & _WRITING and values[0] != os.devnull:
            self._take("open", values[0], values[2])
        elif event in _EVENTS and not (event == "os.mkdir" and os.path.isdir(values[0])):
            self._take(_EVENTS[event], values[event == "os.rename"])
        elif event in ("subprocess.Popen", "os.posix_spawn"):
            self._take("run", " ".join(word for word in map(str, values[1][3:]) if "=" not in word and word != "-c"))

    def _take(self, verb, path, flags=0):
        path = str(path)
        if verb not in ("run", "commit") and f"{path}{os.sep}".startswith(self._sandbox):
            raise _error(errno.EROFS, path)
        os.write(self._trace, json.dumps([verb, path]).encode() + b"\n")
        number, self._count = self._count, self._count + 1
        if isinstance(self._at, str):
            if self._at not in path:
                return
            self._at = number
        if self._fault == "torn" and number == self._at and verb == "open":
            with suppress(OSError):  # The file is made or emptied, and nothing is written to it.
                os.open(path, flags, 0o600)
        if self._fault in ("kill", "torn") and number == self._at:
            os.kill(os.getpid(), signal.SIGKILL)
        if self._fault == "interrupt" and number == self._at:
            raise KeyboardInterrupt
        if self._fault == "full" and number >= self._at and verb in _NEED_SPACE:
            raise _error(errno.ENOSPC, path)
        if self._fault == "read-only" and number >= self._at and verb != "run":
            raise _error(errno.EROFS, path)


def _error(number, path):
    return OSError(number, os.strerror(number), path)


@cache
def _import_everything():
    """Once, here, and not in every child."""
    for module in pkgutil.walk_packages(holdfast.__path__, "holdfast."):
        if module.name.split(".")[1] in ("cli", "git", "hooks", "model", "ops", "store") and "demo" not in module.name:
            import_module(module.name)


def scratch():
    """Outside the world, whose disk may be full."""
    return "/tmp" if os.path.isdir("/tmp") else None
