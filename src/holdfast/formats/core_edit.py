"""A change to one file of a store, and its form in a proposal."""

import json
import re
from hashlib import sha256
from typing import Self

from holdfast.formats.payload import check_size
from holdfast.formats.record_file import conflict_line
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import PAYLOAD_BYTES, RECORD_BYTES
from holdfast.model.paths import inside
from holdfast.model.proposals import Proposal
from holdfast.model.records import is_record_path
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.shape import Shape
from holdfast.model.text import decode, unix_lines
from holdfast.model.validation import parse_value

NO_FILE = "none"

_LONGEST_NAME = 200
_DEEPEST = 16
_NOT_PORTABLE = r'(?i)[<>:"|?*\x00-\x1f]|[ .](?:/|$)|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)'


class CoreEdit(Shape):
    """Write `text` at `path`, or move the file `to` another path; with neither, delete it.

    `base` is the version of the file that its author saw.
    """

    scope: str
    path: str
    text: str | None = None
    to: str | None = None
    base: str | None = None

    @property
    def paths(self) -> list[str]:
        return [self.path] if self.to is None else [self.path, self.to]

    @property
    def verb(self) -> str:
        return "write" if self.text is not None else "move" if self.to else "delete"

    def details(self) -> dict[str, str]:
        """The edit as a proposal's details. Those are trimmed when read, so outer white space is stored apart."""
        details = {"change": self.verb, "base": self.base or NO_FILE}
        if self.to:
            details["to"] = self.to
        if self.text is not None:
            lead, _, trail = self.text.partition(self.text.strip())
            details["text"] = self.text.strip()
            if (lead, trail) != ("", "\n"):
                details["margins"] = json.dumps([lead, trail])
        return details

    @classmethod
    def of(cls, proposal: Proposal) -> Self:
        """The edit that a proposal asks for. It may have come from another clone, so it is still to be checked."""
        details = proposal.details
        edit = cls(proposal.record.scope, proposal.target or "", base=details.get("base"))
        if details.get("change") == "delete":
            return edit
        if details.get("change") == "move":
            return edit.replace(to=details.get("to", ""))
        lead, trail = _margins(details.get("margins", ""))
        return edit.replace(text=lead + details.get("text", "") + trail)


def version_of(data: bytes | None) -> str:
    """A hash of a file's text that ignores line ends."""
    return NO_FILE if data is None else sha256(decode(data).encode()).hexdigest()[:12]


def checked_edit(edit: CoreEdit) -> CoreEdit:
    """The edit as it will be made, unless a path or the text is refused."""
    path = _checked_path(edit.path, "path", is_new=edit.text is not None)
    to = None if edit.to is None else _checked_path(edit.to, "moveTo", is_new=True)
    if edit.text is None:
        return edit.replace(path=path, to=to)
    text = unix_lines(edit.text).removeprefix("\ufeff")
    check_size(len(text.encode("utf-8", "replace")), path, RECORD_BYTES if is_record_path(path) else PAYLOAD_BYTES)
    if not parse_value(str, text, "text"):
        raise HoldfastError("INVALID_INPUT", "the text is empty", "to remove the file, use --delete.")
    refuse_secrets(text, "text")
    if line := conflict_line(text):
        message = f"text, line {line}, looks like a merge conflict marker"
        raise HoldfastError("INVALID_INPUT", message, "a file with one is never loaded. If it is meant, indent it.")
    return edit.replace(path=path, text=text)


def _checked_path(path: str, where: str, *, is_new: bool) -> str:
    refuse_secrets(path, where)
    path = inside(path, where)
    names = path.split("/")
    if not path.lower().endswith(".md") or any(name.startswith(".") for name in names):
        hint = "name it like conventions.md or notes/deploys.md, with no leading dot."
        raise HoldfastError("INVALID_INPUT", f"{where} must name a Markdown file that is not hidden", hint)
    too_long = len(names) > _DEEPEST or any(len(name.encode("utf-8", "replace")) > _LONGEST_NAME for name in names)
    if too_long or (is_new and re.search(_NOT_PORTABLE, path)):
        hint = "keep it short, with letters, digits and hyphens."
        raise HoldfastError("INVALID_INPUT", f"{where} is not a legal name on every system", hint)
    return path


def _margins(spelled: str) -> tuple[str, str]:
    """The outer white space that a proposal stored. Anything but white space is dropped: no reviewer saw it."""
    try:
        lead, trail = json.loads(spelled)
        return (lead, trail) if not (lead + trail).strip() else ("", "\n")
    except (ValueError, TypeError, AttributeError, RecursionError):
        return "", "\n"
