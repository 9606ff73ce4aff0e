"""The pieces that `install` puts into a host's files. Adding one is idempotent, and it can be removed."""

import re
from pathlib import Path

from holdfast.model.errors import HoldfastError

NAME = "holdfast"
SIGNATURE = "Written by `holdfast install`"


class Part:
    """Holdfast's part of one file. An empty text stands for no file."""

    executable = False

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, text: str) -> str:
        """The text with this part in it, up to date. Raises `Kept` to leave the user's own version alone."""
        raise NotImplementedError

    def remove(self, text: str) -> str:
        """The text without this part."""
        raise NotImplementedError

    def commands(self, text: str) -> list[str]:
        """The hook commands that the text holds for Holdfast."""
        return []

    def server(self, text: str) -> list[str] | None:
        """The command line that the text gives for Holdfast's MCP server."""
        return None


class Kept(Exception):
    """Raised to leave a file as the user wrote it. The message is the reason."""


class OwnFile(Part):
    """A whole file. Holdfast rewrites it while it has the signature. A plugin `runs` a hook command."""

    def __init__(self, path: Path, content: str, runs: str = "") -> None:
        super().__init__(path)
        self._content = content
        self._runs = runs

    def add(self, text: str) -> str:
        if text and SIGNATURE not in text:
            raise Kept("it is not the one that `holdfast install` wrote")
        return with_line_ends(self._content, of=text)

    def remove(self, text: str) -> str:
        return "" if SIGNATURE in text else text

    def commands(self, text: str) -> list[str]:
        return [self._runs] if text and self._runs else []


class Block(Part):
    """Lines between two comments, at the end of a Markdown file. With no lines, there is no block."""

    begin, end = "<!-- holdfast:begin -->", "<!-- holdfast:end -->"

    def __init__(self, path: Path, lines: list[str]) -> None:
        super().__init__(path)
        self._lines = lines

    def add(self, text: str) -> str:
        if not self._lines:
            return self.remove(text)
        block = with_line_ends("\n".join([self.begin, *self._lines, self.end, ""]), of=text)
        if found := self._find(text):
            return text[: found.start()] + block + text[found.end() :]
        return self._placed(block, text)

    def remove(self, text: str) -> str:
        found = self._find(text)
        if found is None:
            return text
        before, after = text[: found.start()], text[found.end() :]
        return before + after if after else without_last_blank_line(before)

    def lines_in(self, text: str) -> list[str]:
        """The lines that the text has between the two comments."""
        found = self._find(text)
        return found[0].splitlines()[1:-1] if found else []

    def _placed(self, block: str, text: str) -> str:
        return appended(text, block)

    def _find(self, text: str) -> re.Match[str] | None:
        if self.begin not in text:
            return None
        found = re.search(rf"(?ms)^{re.escape(self.begin)}\r?$.*?^{re.escape(self.end)}(\r?\n|\Z)", text)
        if found is None:
            raise unreadable(self.path, f"{self.begin} has no {self.end} on a line after it")
        return found


class GitHook(Block):
    """Lines at the top of a shell script, where an `exit` or `exec` of the user's cannot skip them."""

    begin, end = "# holdfast:begin", "# holdfast:end"
    executable = True
    _NEW = "#!/bin/sh\n"

    def remove(self, text: str) -> str:
        found = self._find(text)
        rest = text[: found.start()] + text[found.end() :] if found else text
        return "" if found and rest == self._NEW else rest

    def commands(self, text: str) -> list[str]:
        return self.lines_in(text)

    def _placed(self, block: str, text: str) -> str:
        first, _, rest = (text or self._NEW).partition("\n")
        if "\0" in text or (first.startswith("#!") and not re.search(r"\b(ba|da|k|z)?sh\b", first)):
            raise Kept("it is not a shell script; have it run `holdfast hook git`")
        return f"{first}\n{block}{rest}" if first.startswith("#!") else block + text


def appended(text: str, addition: str) -> str:
    """The text, a blank line, and the addition."""
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    return text + with_line_ends(gap + addition, of=text)


def without_last_blank_line(text: str) -> str:
    """The text without the blank line that `appended` added."""
    return re.sub(r"(?<=\n)\r?\n\Z", "", text)


def with_line_ends(text: str, *, of: str) -> str:
    """The text with the same line ends as `of`."""
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in of else text


def unreadable(path: Path, cause: str) -> HoldfastError:
    """The error for a settings file that cannot be merged into."""
    return HoldfastError("INVALID_INPUT", f"{path}: {cause}", "mend the file, then try again. Nothing was changed.")
