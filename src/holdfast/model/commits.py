"""Past commits, as results give them."""

from typing import Annotated

from holdfast.model.shape import Doc, Shape


class PastCommit(Shape):
    """A commit's own account of a change. It is dated, may be outdated, and is never a record."""

    sha: str
    date: Annotated[str, Doc("The day it was committed, in UTC.")]
    subject: str
    excerpt: Annotated[str, Doc("Part of the rest of its message.")]
    files: Annotated[list[str], Doc("Some of the files that it changed, by the names they have now.")]
    reverted_by: Annotated[str | None, Doc("The commit that undid it.")] = None
