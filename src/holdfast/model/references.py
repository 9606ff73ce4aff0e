"""A reference in a document to something that is no longer there."""

from typing import Annotated, Literal

from holdfast.model.shape import Doc, Shape
from holdfast.model.text import one_line


class DeadReference(Shape):
    """A file, symbol or project script that a document names, that did exist, and that no longer does."""

    path: Annotated[str, Doc("The document.")]
    line: int
    reference: Annotated[str, Doc("As the document writes it.")]
    state: Literal["moved", "gone"]
    now: Annotated[str | None, Doc("Where it went: a path from the root, FILE::SYMBOL, or a command.")] = None
    commit: Annotated[str | None, Doc("The commit that moved or removed it. Uncommitted work has none.")] = None
    kind: Literal["file", "symbol", "script"] = "file"
    replacement: Annotated[str | None, Doc("What `--fix` writes in place of the reference.")] = None
    fixed: Annotated[bool, Doc("Whether `--fix` rewrote it, or in a dry run would.")] = False

    def outcome(self) -> str:
        """What became of it, in a few words."""
        when = f"in {self.commit[:8]}" if self.commit else "in uncommitted work"
        return f"moved to `{one_line(self.now)}` {when}" if self.now else f"is gone, removed {when}"

    def sentence(self) -> str:
        """The reference and what became of it."""
        return f"`{one_line(self.reference)}` {self.outcome()}"
