"""One line of the timeline."""

from typing import Annotated, Literal

from holdfast.model.shape import Doc, Shape
from holdfast.model.times import readable


class Event(Shape, kw_only=True):
    """A change made in this clone, a wrap, proposal or review that arrived from another, or a commit."""

    id: Annotated[str, Doc("Give it to `undo`.")]
    at: str
    action: Annotated[str, Doc("The command that did it, or `commit`.")]
    actor: Annotated[str, Doc("`human`, `agent` or `agent:NAME`.")]
    author: Annotated[str, Doc("The person who acted, or whom the agent worked for.")]
    source: Literal["change", "session", "inbox", "commit"]
    summary: str = ""
    branch: str | None = None
    scopes: list[str] = []
    ids: Annotated[list[str], Doc("The records, proposals and sessions that it is about.")] = []
    paths: Annotated[list[str], Doc("The files of a store that it changed.")] = []
    undoes: str | None = None
    undone_by: str | None = None
    undoable: bool = False
    reverts: Annotated[str | None, Doc("For an undo: the action that it takes back, or puts in again.")] = None
    redo: Annotated[bool | None, Doc("True for an undo that puts a change in again.")] = None

    def line(self) -> str:
        """The event as one item of a list."""
        who = self.author if self.actor == "human" else " for ".join(filter(None, [self.actor, self.author]))
        notes = [who, *(["global"] if "global" in self.scopes else []), *(["undone"] if self.undone_by else [])]
        return f"- {readable(self.at)} `{self.short_id}` {self.what()} ({', '.join(notes)})"

    def what(self) -> str:
        """The action, and what it was done to."""
        verb = "redo" if self.redo else self.action
        return f"{verb}: {self.summary}" if self.summary else verb

    @property
    def short_id(self) -> str:
        return self.id[:10] if self.source == "commit" else self.id
