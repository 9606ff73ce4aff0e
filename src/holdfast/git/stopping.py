"""Killing a git that does not answer, with its child processes.

Git stays in our process group, because ssh needs the terminal to ask for a passphrase. So the children are found by
their parent ids.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def stop(process: "subprocess.Popen[bytes]") -> int:
    """Kill a process and its descendants. Returns how many of those it found, where the system lists them."""
    family = [process.pid]
    if process.poll() is not None:  # Its id may be another's by now.
        return 0
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "win32":
            program = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", "taskkill.exe")
            subprocess.run([program, "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            parents = dict(_parents())
            for member in family:
                family += [child for child, parent in parents.items() if parent == member]
            for member in family:
                with suppress(OSError):
                    os.kill(member, signal.SIGKILL)
    process.kill()
    return len(family) - 1


def _parents() -> Iterator[tuple[int, int]]:
    if not os.path.exists("/proc/self/stat"):
        listed = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, check=True).stdout
        yield from ((int(child), int(parent)) for child, parent in map(bytes.split, listed.splitlines()))
        return
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError):
            yield int(name), int(Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()[1])
