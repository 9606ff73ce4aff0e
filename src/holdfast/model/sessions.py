"""A session: what one wrap said. It never changes once it is written."""

from __future__ import annotations

import os
from typing import Annotated, Literal

from holdfast.model.errors import HoldfastError
from holdfast.model.paths import inside
from holdfast.model.promotion import PromotionCandidate
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import one_line

FORMAT = 1
LoopStatus = Literal["open", "in_progress", "blocked", "closed"]


class Decision(Shape, kw_only=True):
    """Something settled while working. A plain string is both its title and its summary."""

    id: Annotated[str | None, Doc("A name to revise it by. By default a hash of the title and summary.")] = None
    title: str
    summary: str
    rationale: str | None = None
    alternatives: list[str] = []
    consequences: list[str] = []
    related_files: list[str] = []

    @classmethod
    def adapt(cls, value: object) -> object:
        return {"title": one_line(value, 120), "summary": value} if isinstance(value, str) else value

    def default_id(self) -> str:
        """The id that it has when the caller gives none."""
        return _digest(self.title, self.summary)

    def completed(self, where: str) -> Decision:
        """The decision as it is stored."""
        return self.replace(id=self.id or self.default_id(), related_files=_files(self.related_files, where))


class OpenLoop(Shape, kw_only=True):
    """Something unfinished. It stays in its thread until a wrap closes it."""

    id: Annotated[str | None, Doc("A name to close it by. By default a hash of the title and next action.")] = None
    title: Annotated[str, Doc("Required, unless the loop is being closed by its id.")] = ""
    status: LoopStatus = "open"
    next_action: Annotated[str, Doc("Required, unless the loop is being closed.")] = ""
    blocking_conditions: list[str] = []
    related_files: list[str] = []
    source_session_id: str | None = None

    def default_id(self) -> str:
        """The id that it has when the caller gives none."""
        return _digest(self.title, self.next_action)

    def completed(self, where: str) -> OpenLoop:
        """The loop as it is stored. One that lacks what its status calls for is refused."""
        closing = self.status == "closed"
        for key, given in (("title", self.title or (closing and self.id)), ("nextAction", self.next_action or closing)):
            if not given:
                hint = 'an open loop needs a title and a nextAction; to close one, give its id or title and "closed".'
                raise HoldfastError("INVALID_INPUT", f"{where}.{key} is missing", hint)
        return self.replace(id=self.id or self.default_id(), related_files=_files(self.related_files, where))


class Session(Shape, kw_only=True):
    """One wrap. `parents` and `recorded_at` order it; `created_at` comes from the caller, and is only shown."""

    session_id: str
    goal: str
    summary: str
    constraints: list[str] = []
    decisions: list[Decision] = []
    open_loops: list[OpenLoop] = []
    next_actions: list[str] = []
    promotion_candidates: list[PromotionCandidate] = []
    source_head_sha: str | None
    created_at: str
    drop_constraints: list[str] = []
    done: bool = False
    thread: str
    parents: list[str] = []
    author: str
    actor: str = "human"
    branch: str | None
    worktree: Annotated[str | None, Doc("The linked worktree, when HEAD was detached and no branch told.")] = None
    recorded_at: str
    undoes: Annotated[str | None, Doc("The session that this one takes back. It then says nothing itself.")] = None


def new_session_id(recorded_at: str) -> str:
    """An id in RAGit's form, with a random ending so that two wraps in one second both survive."""
    return f"{recorded_at[:19].replace('-', '').replace(':', '')}Z-{os.urandom(4).hex()}"


def _digest(title: str, detail: str) -> str:
    from hashlib import sha1

    return sha1(f"{title}:{detail}".encode(), usedforsecurity=False).hexdigest()


def _files(paths: list[str], where: str) -> list[str]:
    for at, path in enumerate(paths):
        if path.strip("./"):
            inside(path, f"{where}.relatedFiles[{at}]")
    return paths
