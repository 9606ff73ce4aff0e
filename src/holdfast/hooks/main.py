"""`holdfast hook HOST`. It always exits with 0 within seconds, and prints either a reply or nothing."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from holdfast.hooks.events import read_event, reply
from holdfast.hosts.host import hooks_disabled
from holdfast.hosts.registry import TARGETS, host_name, load_host
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES

_STDIN_SECONDS = 2.0
_ANSWER_SECONDS = 5.0
_USAGE = f"usage: holdfast hook {'|'.join(TARGETS)} [--user | --plugin] [--cwd PATH]"


def main(arguments: list[str]) -> int:
    """Answer the event on stdin. `--user` marks a call from the user's settings, and `git` one from a git hook."""
    if not hooks_disabled(os.environ):
        call = _Call()
        try:
            call.run(arguments)
        except HoldfastError as error:
            call.fail(error.message)
        except (Exception, KeyboardInterrupt) as error:
            call.fail(f"{type(error).__name__}: {error}")
    return 0


class _Call:
    def __init__(self) -> None:
        self._host = ""
        self._cwd = ""
        self._from_user_settings = self._from_plugin = False
        self._if_unsent = ExitStack()

    def run(self, arguments: list[str]) -> None:
        self._read(arguments)
        if self._host == "git":
            from holdfast.hooks.commits import index_commit

            with self._deadline(_ANSWER_SECONDS, "indexing was not finished"):
                return index_commit(self._cwd or ".")
        with self._deadline(_STDIN_SECONDS, "the host did not close stdin"):
            data = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(BATCH_BYTES)
        event = read_event(load_host(self._host), data, plugin=self._from_plugin)
        self._cwd = self._cwd or event.cwd
        if event.moment is None:
            return self.note(f"has nothing to say at the event {event.name[:60]}")
        with self._deadline(_ANSWER_SECONDS, "there was no answer"):
            from holdfast.hooks.answers import answer

            event = event.replace(cwd=self._cwd or ".")
            said, warnings = answer(event, from_user_settings=self._from_user_settings, if_unsent=self._if_unsent)
        if said.text:
            sys.stdout.buffer.write(reply(event, said.text, deny=said.refuses))
            sys.stdout.flush()
        self._if_unsent.pop_all()
        for warning in warnings[:1]:
            self.note(warning)
        return None

    def fail(self, cause: str) -> None:
        """Give no reply, and leave what it would have said to a later hook."""
        self._if_unsent.close()
        self.note(cause)

    def note(self, cause: str) -> None:
        """Record why the hook gave no reply, for `doctor`."""
        with suppress(Exception):
            from holdfast.model.actor import agent
            from holdfast.model.text import masked_line, printable
            from holdfast.store.hook_failures import note_failure
            from holdfast.workspace import Workspace

            workspace = Workspace(self._cwd if os.path.isdir(self._cwd) else ".", agent())
            note_failure(workspace.cache_dir, self._host, printable(masked_line(cause, 300)))

    def _read(self, arguments: list[str]) -> None:
        words = iter(part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word]))
        for word in words:
            if word == "--cwd":
                self._cwd = next(words, "")
            elif word == "--format":  # Every command takes it, but here the host decides the format.
                next(words, "")
            elif word == "--user":
                self._from_user_settings = True
            elif word == "--plugin":
                self._from_plugin = True
            elif not self._host and host_name(word) in TARGETS:
                self._host = host_name(word)
            else:
                raise HoldfastError("INVALID_INPUT", f"got the unknown argument {word[:60]}", _USAGE)
        if not self._host:
            raise HoldfastError("INVALID_INPUT", "got no host's name", _USAGE)

    @contextmanager
    def _deadline(self, seconds: float, otherwise: str) -> Iterator[None]:
        """End the process if the block takes too long. A thread can do that on any system, also during a read."""

        def give_up() -> None:
            self.fail(f"{otherwise} within {seconds:g} seconds")
            os._exit(0)

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
