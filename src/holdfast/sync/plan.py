"""What one sync sends and receives: the base class for the project's sync and the global store's."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from holdfast.formats.payload import check_format, dump_json, load_json
from holdfast.git.mirror import Mirror
from holdfast.git.objects import blobs, sizes
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES, DOCUMENT_BYTES, size_text
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted, masked_line, printable
from holdfast.workspace import Workspace

MARKER = ".holdfast-sync.json"
MARKER_TEXT = dump_json({"format": 1})
_MOST_WARNINGS = 10


class SyncedFile(Shape):
    """One file that was sent or received."""

    path: str
    kind: Literal["session", "candidate", "review", "file", "deletion"]
    title: Annotated[str | None, Doc("A session's goal, a candidate's title, or a review's decision.")] = None


class Conflict(Shape):
    """A file of the global store that two machines changed in ways that do not merge."""

    path: str
    other: Annotated[str | None, Doc("Where the other version is, unless the other side deleted the file.")] = None


class SyncPlan(ABC):
    """The files that one scope sends and receives. It collects the report as it goes."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.sent: list[SyncedFile] = []
        self.received: dict[str, SyncedFile] = {}
        self.withheld = 0
        self._skipped: dict[str, str] = {}

    @abstractmethod
    def preview(self) -> None:
        """Report all that would leave, without asking the remote what it has."""

    @abstractmethod
    def exchange(self, mirror: Mirror, tip: str | None, theirs: dict[str, str]) -> dict[str, bytes | None]:
        """Store the remote's new files here, and return the changes to push, scanned for secrets.

        It is called again when somebody else pushed first.
        """

    def begin(self) -> None:
        """Called before the remote is contacted."""
        return

    def before_push(self, mirror: Mirror, commit: str) -> None:
        """Called with the commit that is about to be pushed."""
        return

    def conflicts(self) -> list[Conflict]:
        """The merge conflicts that a person has to resolve."""
        return []

    def skip(self, path: str, reason: str) -> None:
        """Note a file that is left out of the sync, and why."""
        self._skipped[path] = reason

    def warn_of_skipped(self) -> None:
        """Warn of the first few skipped files, and count the rest: a remote may hold thousands."""
        for path, reason in list(self._skipped.items())[:_MOST_WARNINGS]:
            self.workspace.warn("FILE_SKIPPED", printable(f"{masked_line(path, 200)}: {reason}"))
        if len(self._skipped) > _MOST_WARNINGS:
            self.workspace.warn("FILE_SKIPPED", f"and {counted(len(self._skipped) - _MOST_WARNINGS, 'more file')}")

    def contents(self, mirror: Mirror, wanted: Mapping[str, str], limit: int) -> Iterator[tuple[str, bytes]]:
        """The content of some of the remote's files, given by path and blob, as far as the limits allow."""
        size_of, total = sizes(mirror, wanted.values()) if wanted else {}, 0
        paths_of: dict[str, list[str]] = {}
        for path, blob in sorted(wanted.items(), key=lambda item: size_of.get(item[1], 0)):
            if (size := size_of.get(blob, 0)) > limit:
                self.skip(path, f"the remote's file is larger than {size_text(limit)}")
            elif (total := total + size) > BATCH_BYTES:
                self.skip(path, f"one sync takes in {size_text(BATCH_BYTES)}; run it again for the rest")
            else:
                paths_of.setdefault(blob, []).append(path)
        for blob, data in blobs(mirror, paths_of, limit) if paths_of else ():
            yield from ((path, data) for path in paths_of[blob])


def check_marker(mirror: Mirror, theirs: Mapping[str, str]) -> None:
    """Refuse a remote that a later version has written to."""
    if MARKER in theirs and theirs[MARKER] != mirror.blob_id(MARKER_TEXT):
        data = dict(blobs(mirror, [theirs[MARKER]], DOCUMENT_BYTES)).get(theirs[MARKER], b"")
        check_format(load_json(data, f"the remote's {MARKER}"), "the remote's memory")


def refuse_to_send_secrets(value: object, file: object) -> None:
    """Stop the push if a file that is about to leave holds a secret."""
    try:
        refuse_secrets(value)
    except HoldfastError as error:
        hint = "nothing was sent. Take the secret out of that file, then run `holdfast sync` again."
        raise HoldfastError(error.code, f"{file}: {error.message}", hint) from None
