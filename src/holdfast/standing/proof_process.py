"""Running one proof: with no input, under a time limit, keeping only its output's end, and leaving no process."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import BufferedReader
from pathlib import Path
from threading import Event, Thread
from typing import cast

from holdfast.git.command import git_environment
from holdfast.git.stopping import stop
from holdfast.model.limits import MIB, size_text
from holdfast.model.secrets import mask_secrets
from holdfast.model.shape import Shape
from holdfast.model.text import one_line, printable

RUNNING_IN = "HOLDFAST_PROOF_ROOT"

_KEPT_BYTES = 64 * 1024
_QUOTED_CHARACTERS = 400
_FLOOD_BYTES = MIB
_MOST_BYTES = 256 * MIB
_PR_SET_CHILD_SUBREAPER = 36
# An outer shell prints the proof's status and stays, so that whatever the proof started can be found below it. Its
# one other child ends the process group if Holdfast itself is killed, which closes the pipe.
_SUPERVISOR = """exec 3<&0
{ read -r _ <&3; kill -9 0; } >/dev/null 2>&1 &
"$0" "$1" "$2" proof </dev/null >&2 3<&-
echo $?
wait"""
# The shell's own complaint. The status does not show it when the command is negated or in a pipe.
_NOT_RUN = re.compile(r"^proof: (?:-c: )?(?:line )?\d+: .*(?:not found|[Ss]yntax error)", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Outcome(Shape):
    """`status` is None when there is no verdict. `output` is masked. `trouble` is what to warn of."""

    status: int | None
    output: str = ""
    trouble: str | None = None


def run_proof(script: str, root: Path, timeout: float) -> Outcome:
    """Run a script with `sh`. It stops at the first command that fails, unless it reads `$?` itself."""
    try:
        process = _start(script, root)
    except (OSError, ValueError) as error:
        return Outcome(None, trouble=f"could not be started ({error})")
    watch = _Watch(process)
    try:
        in_time = watch.over.wait(timeout)
    finally:
        left_running = stop(process) > 1
        watch.close()
    text = _COLOUR.sub("", watch.tail.decode("utf-8", "replace"))
    masked = mask_secrets(text)
    line = one_line(masked)
    output = printable(line if len(line) <= _QUOTED_CHARACTERS else "..." + line[-_QUOTED_CHARACTERS:])
    if not in_time:
        return Outcome(None, trouble=f"was stopped after {timeout:g} seconds (--timeout gives it longer)")
    if watch.size > _MOST_BYTES:
        return Outcome(None, trouble=f"was stopped after printing {size_text(_MOST_BYTES)}")
    if watch.status in (None, 126, 127) or _NOT_RUN.search(text):
        return Outcome(None, trouble=f"could not run ({output or 'a command is missing, or it was killed'})")
    troubles = {
        "printed what looks like a secret, which was masked": masked != text,
        "left processes running, which were ended": left_running,
        f"printed more than {size_text(_FLOOD_BYTES)}": watch.size > _FLOOD_BYTES,
    }
    return Outcome(watch.status, output, "; ".join(what for what, found in troubles.items() if found) or None)


def _start(script: str, root: Path) -> "subprocess.Popen[bytes]":
    shell = _shell()
    # A git hook's variables are left out: they would point a test's own git commands at this repository.
    environment = {name: os.environ[name] for name in git_environment(network=True) if name in os.environ}
    return subprocess.Popen(
        [shell, "-c", _SUPERVISOR, shell, "-c" if "$?" in script else "-ec", script],
        cwd=root,
        env=environment | {RUNNING_IN: os.fspath(root)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=_adopt_orphans(),
    )


def _shell() -> str:
    """`sh`, by its full path, so that a repository cannot supply its own."""
    name = "sh.exe" if os.name == "nt" else "sh"
    for folder in (*os.get_exec_path(), "/bin"):
        if os.path.isabs(folder) and os.path.isfile(path := os.path.join(folder, name)):
            return path
    raise FileNotFoundError("sh is not on PATH")


@cache
def _adopt_orphans() -> Callable[[], object] | None:
    """On Linux, what makes the outer shell the parent of any daemon that the proof starts."""
    if sys.platform == "linux":
        import ctypes

        prctl = ctypes.CDLL(None).prctl
        return lambda: prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    return None


class _Watch:
    """Reads a proof's status and output. `over` is set when it has ended, or has printed too much."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.status: int | None = None
        self.tail = b""
        self.size = 0
        self.over = Event()
        self._process = process
        self._readers = [Thread(target=read, daemon=True) for read in (self._read_status, self._read_output)]
        for reader in self._readers:
            reader.start()

    def close(self) -> None:
        """End the process group, and take the last output. A process that escaped is not waited for."""
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, 9)
        if self._process.stdin:
            self._process.stdin.close()
        self._process.wait()
        for reader in self._readers:
            reader.join(1)

    def _read_status(self) -> None:
        with cast(BufferedReader, self._process.stdout) as pipe:
            line = pipe.readline().strip()
        self.status = int(line) if line.isdigit() else None
        self.over.set()

    def _read_output(self) -> None:
        with cast(BufferedReader, self._process.stderr) as pipe:
            while self.size <= _MOST_BYTES and (piece := pipe.read1(_KEPT_BYTES)):
                self.tail = (self.tail + piece)[-_KEPT_BYTES:]
                self.size += len(piece)
        if self.size > _MOST_BYTES:
            self.over.set()
