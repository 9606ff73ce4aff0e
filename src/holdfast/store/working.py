"""`working/`: the threads' states, derived from the sessions. Deleting it loses nothing."""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdfast.formats.payload import dump_json
from holdfast.model.errors import Warn
from holdfast.model.sessions import Decision, OpenLoop
from holdfast.model.shape import Shape, to_json
from holdfast.model.threads import Seat, ThreadState, derive_threads
from holdfast.store import durable
from holdfast.store.control import Control
from holdfast.store.sessions import read_sessions, session_files
from holdfast.store.stamps import stamp

CURRENT = "working/current.json"
OPEN_LOOPS = "working/open-loops.json"
_THREADS = "working/threads.json"
_FORMAT = 1


class Working:
    """The cached state of every thread, latest first. It is rebuilt whenever the session files change."""

    def __init__(self, control: Control, warn: Warn, *, keep: bool = True) -> None:
        self._control = control
        self._warn = warn
        self._complete = True
        names = session_files(control)
        signature = self._signature(names)
        saved = self._saved(signature) if names else []
        self.threads = derive_threads(read_sessions(control, self._skipped, names)) if saved is None else saved
        if saved is None and keep:
            with suppress(OSError):
                self._save(self.threads, signature)

    def replace(self, threads: list[ThreadState]) -> None:
        """Save the states that follow from a session that was just written. The caller holds the lock."""
        self._save(threads, self._signature(session_files(self._control)))

    def _skipped(self, code: str, text: str) -> None:
        self._complete = False
        self._warn(code, text)

    def _signature(self, names: list[str]) -> str:
        checksum, home = 0, os.fspath(self._control.home)
        for name in names:
            with suppress(OSError):  # A pending session is not there yet, and is known by its name alone.
                name = f"{name} {stamp(os.stat(f'{home}/{name}'))}"
            checksum = zlib.crc32(os.fsencode(name), checksum)
        return f"{len(names)}:{checksum}"

    def _saved(self, signature: str) -> list[ThreadState] | None:
        try:
            saved = json.loads((self._control.home / _THREADS).read_bytes())
            if (saved["format"], saved["sessions"]) == (_FORMAT, signature):
                return [_thread(values) for values in saved["threads"]]
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            pass
        return None

    def _save(self, threads: list[ThreadState], signature: str) -> None:
        # With a session left out, deriving again keeps its warning coming until someone mends it.
        if self._complete:
            saved = {"format": _FORMAT, "sessions": signature, "threads": threads}
            durable.write(self._control.home / _THREADS, json.dumps(saved, default=Shape.values).encode())


def write_current(root: Path, thread: ThreadState | None) -> None:
    """Write, or remove, `current.json` and `open-loops.json`: the latest thread, where RAGit's users look for it."""
    if thread is None:
        durable.write_all([(root / CURRENT, None), (root / OPEN_LOOPS, None)])
        return
    when = {"latestSessionId": thread.latest_session_id, "updatedAt": thread.recorded_at}
    state = thread.to_json()
    keys = ("goal", "summary", "constraints", "decisions", "openLoops", "nextActions", "sourceHeadSha")
    current = {"format": _FORMAT, "thread": thread.id} | {key: state[key] for key in keys} | when
    loops = {"format": _FORMAT, **when, "items": to_json(thread.open_loops)}
    durable.write_all([(root / CURRENT, dump_json(current)), (root / OPEN_LOOPS, dump_json(loops))])


def _thread(values: dict[str, Any]) -> ThreadState:
    shapes = {"decisions": Decision, "open_loops": OpenLoop, "seats": Seat}
    nested: dict[str, Any] = {key: [shape(**each) for each in values[key]] for key, shape in shapes.items()}
    return ThreadState(**values | nested)
