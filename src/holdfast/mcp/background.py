"""What the server does between calls: it keeps the indexes and the vectors up to date, and watches its host."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from holdfast.workspace import Workspace

_LOOK_SECONDS = 1.0
_STEP_SECONDS = 0.25


class Upkeep:
    """Works in short steps, and starts none while a call is being answered."""

    def __init__(self, new_workspace: Callable[[], Workspace]) -> None:
        self._new_workspace = new_workspace
        self._idle = threading.Event()
        self._idle.set()
        self._called = False

    def start(self) -> None:
        """Begin, on a thread that ends with the process."""
        threading.Thread(target=self._run, name="upkeep", daemon=True).start()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the processor to a call, and afterwards embed whatever it indexed."""
        self._idle.clear()
        try:
            yield
        finally:
            self._called = True
            self._idle.set()

    def _run(self) -> None:
        indexed: object = "nothing yet"
        while True:
            time.sleep(_LOOK_SECONDS)
            try:
                repository = self._new_workspace().found_repository
                head = repository and repository.head()
                if head != indexed or self._called:
                    moved, indexed, self._called = head != indexed, head, False
                    self._catch_up(reindex=moved)
            except Exception:
                # A call that meets the same fault reports it. This thread only has to outlive it.
                logging.getLogger(__name__).debug("upkeep failed", exc_info=True)

    def _catch_up(self, *, reindex: bool) -> None:
        from holdfast.history.reading import index_history
        from holdfast.search.maintenance import fetch_model, finish_vectors, refresh

        self._idle.wait()
        if reindex:
            refresh(self._new_workspace())
        if fetch_model(self._new_workspace()):
            while self._idle.wait() and finish_vectors(self._new_workspace(), _STEP_SECONDS):
                pass
        commits = 0
        while self._idle.wait() and (now := index_history(self._new_workspace(), seconds=_STEP_SECONDS)) > commits:
            commits = now


def when_orphaned(then: Callable[[], object]) -> None:
    """Watch for the host's death, which leaves stdin open if another of its children inherited the pipe."""
    host = os.getppid()

    def watch() -> None:
        if _outlived(host):
            then()

    threading.Thread(target=watch, name="host watch", daemon=True).start()


def _outlived(parent: int) -> bool:
    """Wait for the parent to end. False if it cannot be watched."""
    if sys.platform == "win32":  # There a process keeps its dead parent's id.
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
        except OSError:
            return False
        return _winapi.WaitForSingleObject(handle, _winapi.INFINITE) == _winapi.WAIT_OBJECT_0
    while os.getppid() == parent:
        time.sleep(_LOOK_SECONDS)
    return True
