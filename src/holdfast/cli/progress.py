"""Progress on stderr: a bar on a terminal, an occasional line elsewhere, and nothing for quick work."""

import os
import sys
import time

from holdfast.model.text import printable

_WIDTH = 24


class ProgressBar:
    """A `Progress` that clears itself when its `with` block ends."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._due = time.monotonic() + (0.3 if self._terminal else 2.0)
        self._drawn = 0

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            print("\r" + " " * self._drawn, end="\r", file=sys.stderr, flush=True)

    def __call__(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + (0.1 if self._terminal else 5.0)
        count = f"{done:,}/{total:,}" if total else f"{done:,}"
        if self._terminal:
            filled = _WIDTH * min(done, total) // total if total else 0
            line = f"{printable(task)} [{'#' * filled}{'.' * (_WIDTH - filled)}] {count}"
            print("\r" + line.ljust(self._drawn), end="", file=sys.stderr, flush=True)
            self._drawn = len(line)
        else:
            print(f"{printable(task)}: {count}", file=sys.stderr, flush=True)
