"""Single keys and lines of text from the person at the terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_END_OF_INPUT = ("", "\x04", "\x1a")

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def _single_keys() -> Iterator[None]:
        yield  # The console gives single keys with no change of mode.

    def drop_typed_ahead() -> None:
        """Discard the keys that were pressed before there was anything to decide on."""
        while msvcrt.kbhit():
            msvcrt.getwch()

    def _typed_line() -> str:
        return input()

    def _pressed() -> str:
        key = msvcrt.getwch()
        if key == "\x03":
            raise KeyboardInterrupt
        # An arrow or function key comes as two characters, and the second is a letter.
        return key + msvcrt.getwch() if key in ("\x00", "\xe0") else key

else:
    import termios
    import tty

    @contextmanager
    def _single_keys() -> Iterator[None]:
        before = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin, termios.TCSANOW)
        try:
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)

    def drop_typed_ahead() -> None:
        """Discard the keys that were pressed before there was anything to decide on."""
        termios.tcflush(sys.stdin, termios.TCIFLUSH)

    def _pressed() -> str:
        key = os.read(sys.stdin.fileno(), 1)
        # The up arrow is ESC [ A, and its last letter must not approve anything.
        return (key + _rest_of_sequence() if key == b"\x1b" else key).decode("latin-1")

    def _typed_line() -> str:
        # Not `input`, whose buffer would swallow a key that was typed ahead of the next prompt.
        line = b""
        while (byte := os.read(sys.stdin.fileno(), 1)) not in (b"\n", b"\r"):
            if not byte:
                raise EOFError
            line += byte
        return line.decode("utf-8", "replace")

    def _rest_of_sequence() -> bytes:
        from select import select

        rest = b""
        while select([sys.stdin], [], [], 0.05)[0] and (byte := os.read(sys.stdin.fileno(), 1)):
            rest += byte
            if rest not in (b"[", b"O") and not (rest.startswith(b"[") and byte < b"@"):
                break
        return rest


def read_key(prompt: str, keys: str) -> str:
    """Show the prompt, and wait for one of the keys. Raises EOFError when the input ends."""
    with _single_keys():
        print(prompt, end="", flush=True)
        while (key := _pressed()) not in _END_OF_INPUT:
            if len(key) == 1 and key.lower() in keys:
                print(key.lower())
                return key.lower()
    raise EOFError


def read_line(prompt: str) -> str:
    """Show the prompt, and wait for a line. Raises EOFError when the input ends."""
    print(prompt, end="", flush=True)
    return _typed_line().strip()
