"""What was read from an import's source, whichever tool wrote it, before it is checked against this workspace."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from holdfast.model.errors import HoldfastError, Notice, io_error
from holdfast.model.proposals import Candidate
from holdfast.model.records import Record
from holdfast.model.sessions import Session
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import masked_line, printable

_MOST_LINES = 50


class Skipped(Shape):
    """Something that was not carried over, or not all of it."""

    origin: Annotated[str, Doc("Where it is in the source.")]
    code: Annotated[str, Doc("An error code, `NOT_CARRIED`, or `PARTLY_CARRIED` when the rest of it arrived.")]
    reason: str

    def line(self) -> str:
        return f"- {self.origin}: {self.reason} ({self.code})"


class Omissions:
    """The items that were skipped, with reasons. Secrets and control characters are masked as they are added."""

    def __init__(self) -> None:
        self._items: list[tuple[str, Skipped]] = []

    def add(self, origin: str, reason: str, code: str = "NOT_CARRIED") -> None:
        self._items.append((origin, Skipped(_safe(origin), code, _safe(reason))))

    def listed(self, without: Container[str] = ()) -> list[Skipped]:
        """The skipped items, except those from the origins in `without`."""
        return [item for origin, item in self._items if origin not in without]

    def partly(self, origin: str, reason: str) -> None:
        self.add(origin, reason, "PARTLY_CARRIED")

    @contextmanager
    def trying(self, origin: str) -> Iterator[None]:
        """Record an error in the block as a skipped item, so that the other items go on."""
        try:
            yield
        except HoldfastError as error:
            self.add(origin, error.message, error.code)
        except OSError as error:
            self.add(origin, io_error(error).message, "IO_ERROR")


class IncomingRecord(Shape):
    """A record with the status that it had. Its id is the same every time that the source is read.

    `data` is the file to write, when it holds more than the record does, and `name` is where in the store. `original`
    is the file that `data` was made from: a store that has those very bytes is converted in place.
    """

    origin: str
    record: Record
    reviewed: bool
    data: bytes | None = None
    name: str | None = None
    original: bytes | None = None
    exact: bool = False
    """It comes from a store in which two records may have the same text, so only its id identifies it."""


class IncomingPage(Shape):
    """A root file of core memory, or the authored index of a folder."""

    origin: str
    scope: str
    name: str
    text: str
    reviewed: bool


class ImportBatch:
    """Everything read from one source.

    Sessions are in order, and one with no author gets the importer's name and branch. `inbox` holds pending and
    rejected proposals.
    """

    def __init__(self) -> None:
        self.records: list[IncomingRecord] = []
        self.pages: list[IncomingPage] = []
        self.sessions: list[tuple[str, Session]] = []
        self.inbox: list[tuple[str, Candidate]] = []
        self.omissions = Omissions()
        self.notices: list[Notice] = []
        self.root: Path | None = None
        """The folder that origins are paths from, if the source is one."""
        self.is_private = False
        """The source was kept out of git, which the project's store is not."""
        self.for_people: set[str] = set()
        """The origins of what no agent may be shown, whether or not it could be read."""


def invalid(message: str) -> HoldfastError:
    """The error for a source, or a file in it, that is not in its tool's format."""
    return HoldfastError("INVALID_INPUT", message, "mend it, or export it again from the tool that wrote it.")


def _safe(text: str) -> str:
    return printable(masked_line(text[:2000].encode("utf-8", "replace").decode(), 300))


def capped(lines: list[str]) -> list[str]:
    """The first lines of a list, and how to see the others."""
    more = len(lines) - _MOST_LINES
    return lines[:_MOST_LINES] + [f"- and {more:,} more, which `--format json` lists"] * (more > 0)


def skipped_lines(skipped: list[Skipped]) -> list[str]:
    """The "Not carried over" section. Items skipped whole come before those skipped in part."""
    ordered = sorted(skipped, key=lambda each: each.code == "PARTLY_CARRIED")
    return ["", "## Not carried over", "", *capped([each.line() for each in ordered])] if skipped else []
