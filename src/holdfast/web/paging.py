"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from holdfast.model.records import Record

PAGE_SIZE = 50
_Item = TypeVar("_Item")


class Pager:
    """Which part of a list is shown. A page number that is out of range, or is none, gives the nearest page.

    With `more`, the list goes on beyond `total`, and nobody has counted how far.
    """

    def __init__(self, total: int, asked: str | int, *, more: bool = False) -> None:
        self.total = total
        self.more = more
        self.last = max(1, -(-total // PAGE_SIZE))
        self.number = min(page_number(str(asked)), self.last)
        self.start = (self.number - 1) * PAGE_SIZE
        self.end = min(self.start + PAGE_SIZE, total)

    def of(self, items: Sequence[_Item]) -> Sequence[_Item]:
        """This page of the whole list."""
        return items[self.start : self.end]


def page_number(asked: str) -> int:
    """The page that an address names."""
    return max(1, int(asked[:9])) if asked.isascii() and asked.isdigit() else 1


class Queue(Generic[_Item]):
    """Things to review, of which one is open: the one asked for, or else the first of the page asked for."""

    def __init__(self, items: Sequence[_Item], records: Sequence[Record], wanted: str, page: str) -> None:
        ids = [record.id for record in records]
        self.position = ids.index(wanted) if wanted in ids else Pager(len(ids), page).start
        self.pager = Pager(len(ids), self.position // PAGE_SIZE + 1)
        self.items = self.pager.of(items)
        self.current = items[self.position] if items else None
        self.previous = ids[self.position - 1] if self.position else None
        self.next = ids[self.position + 1] if self.position + 1 < len(ids) else None
