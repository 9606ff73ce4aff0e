"""Print a result or an error: Markdown for people and prompts, or one JSON object."""

import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TextIO

from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.requests import Result
from holdfast.model.text import printable
from holdfast.model.version import VERSION

_BOLD, _RED, _GREEN, _YELLOW, _CYAN = "1", "31", "32", "33", "36"
# JSON leaves these control characters raw, and a terminal would obey them.
_ESCAPED_IN_JSON = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}


class Output:
    """The printing of one command. The fields are filled in as they become known, for an error to use."""

    def __init__(self, format: str) -> None:
        self.format = format
        self.command = ""
        self.cwd = "."
        self.warnings: Sequence[Notice | str] = []
        with suppress(OSError):
            self.cwd = os.getcwd()

    def finished(self, result: Result) -> int:
        """Print a result, and give the exit status."""
        failure = result.failure()
        if self.format in ("text", "both"):
            self.print_text(result.text())
        elif self.format != "json":
            self.print_text(getattr(result, self.format)())
        return self._end(result, failure)

    def failed(self, error: HoldfastError) -> int:
        """Print an error, and give the exit status."""
        return self._end(None, error)

    def print_text(self, text: str) -> None:
        """Print Markdown, so that nothing in it can command the terminal."""
        if text := printable(text).rstrip("\n"):
            print(_highlighted(text) if uses_colour(sys.stdout) else text)

    def _end(self, result: Result | None, error: HoldfastError | None) -> int:
        if self.format in ("json", "both"):
            print(json.dumps(self._envelope(result, error), ensure_ascii=False, indent=2).translate(_ESCAPED_IN_JSON))
        if self.format != "json":
            sys.stdout.flush()
            for warning in self.warnings:
                _say("warning", _YELLOW, str(warning))
            if error:
                _say("error", _RED, str(error))
                _say("hint", _CYAN, error.hint)
        return error.exit_code if error else 0

    def _envelope(self, result: Result | None, error: HoldfastError | None) -> dict[str, Any]:
        envelope = {
            "command": self.command,
            "ok": error is None,
            "version": VERSION,
            "cwd": self.cwd,
            "data": result.to_json() if result else {},
            "warnings": list(map(str, self.warnings)),
        }
        return envelope | {"error": error.to_json()} if error else envelope


def use_utf8() -> None:
    """Set the standard streams to UTF-8, whatever the locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def uses_colour(stream: TextIO) -> bool:
    """Whether a stream is a terminal whose user has not turned colour off."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _say(label: str, colour: str, text: str) -> None:
    print(
        f"{_paint(label + ':', colour) if uses_colour(sys.stderr) else label + ':'} {printable(text)}", file=sys.stderr
    )


def _highlighted(markdown: str) -> str:
    lines, fence = [], ""
    for line in markdown.split("\n"):
        if line.startswith("```"):
            fence = "" if fence else line
        elif fence.endswith("diff") and line.startswith(("+", "-")):
            line = _paint(line, _GREEN if line[0] == "+" else _RED)
        elif not fence and line.startswith("#"):
            line = _paint(line, _BOLD)
        elif not fence and line.count("`") % 2 == 0:
            line = "".join(_paint(f"`{part}`", _CYAN) if at % 2 else part for at, part in enumerate(line.split("`")))
        lines.append(line)
    return "\n".join(lines)


def _paint(text: str, colour: str) -> str:
    return f"\x1b[{colour}m{text}\x1b[0m"
