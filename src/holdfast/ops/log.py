"""Show what happened to memory, newest first: wraps, proposals, reviews and edits, with the stores' commits."""

import re
import time
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Literal

from holdfast.activity.events import Event
from holdfast.activity.members import Members
from holdfast.activity.timeline import Timeline
from holdfast.model.paths import Globs
from holdfast.model.requests import Flag, Positional, Request, Result
from holdfast.model.shape import Between, Doc
from holdfast.model.times import parse_time, timestamp
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace

_SECONDS = {"m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


class Log(Request):
    id: Annotated[str | None, Positional(), Doc("Only this record, proposal, session or change.")] = None
    actions: Annotated[list[str], Doc("Only these, such as `wrap`, `approve`, `core` or `commit`.")] = []
    actor: Annotated[str | None, Doc("Only `human`, `agent` or `agent:NAME`.")] = None
    author: Annotated[str | None, Doc("Only authors whose address has this in it, or this actor.")] = None
    scope: Annotated[Literal["project", "global", "local"] | None, Doc("Only what is about this scope.")] = None
    path: Annotated[str | None, Doc("Only what changed a file, folder or glob.")] = None
    branch: Annotated[str | None, Doc("Only what was done on this branch.")] = None
    since: Annotated[str | None, Doc("A date, a time, or an age such as `2h`, `3d` or `1w`.")] = None
    until: Annotated[str | None, Doc("Likewise. A date includes its whole day.")] = None
    limit: Annotated[int, Between(1), Flag("limit", "max-count"), Doc("The most entries.")] = 50
    grep: Annotated[str | None, Doc("Only entries with all these words in their titles, paths or ids.")] = None


class LogResult(Result):
    entries: list[Event]
    more: Annotated[bool, Doc("Whether older entries match too.")]

    def text(self) -> str:
        lines = [event.line() for event in self.entries] or ["No entries."]
        return "\n".join(lines + ["\nThere are older entries: raise --limit, or give --until."] * self.more)


@operation(effect=Effect.READ, example="holdfast log --actor agent --since 2d")
def log(workspace: Workspace, request: Log) -> LogResult:
    found = list(islice(_matching(workspace, request), request.limit + 1))
    return LogResult(found[: request.limit], len(found) > request.limit)


def _matching(workspace: Workspace, request: Log) -> Iterator[Event]:
    since, until = _moment(request.since, "since"), _moment(request.until, "until")
    globs = Globs([f"**/{request.path.removeprefix('./')}"]) if request.path else None
    timeline = Timeline(workspace)
    for outline, fill in timeline.outlines():
        in_time = since <= outline.at and (not until or outline.at <= until)
        if in_time and _passes(outline, request) and (event := fill(outline)):
            if request.grep and not _mentions(workspace, timeline, event, request.grep):
                continue
            in_scope = request.scope is None or request.scope in event.scopes
            if in_scope and (globs is None or any(globs.matches(path.replace("\\", "/")) for path in event.paths)):
                yield event


def _mentions(workspace: Workspace, timeline: Timeline, event: Event, words: str) -> bool:
    """A summary names only the first few of a batch, so its other members are searched too."""
    members = Members.of(workspace, timeline.changes, event).all() if len(event.ids) > 1 else []
    text = "\n".join([event.summary, *event.paths, *event.ids, *(member.title for member in members)]).casefold()
    return all(word in text for word in words.casefold().split())


def _passes(event: Event, request: Log) -> bool:
    """The filters that need no file opened."""
    name = (request.id or "").lower()
    actions = [word.strip() for action in request.actions for word in action.lower().split(",")]
    author = (request.author or "").lower()
    return (
        any(each.lower().startswith(name) for each in (event.id, *event.ids))
        and (not actions or event.action in actions or event.action.partition(" ")[0] in actions)
        and (not request.actor or _is_by(event, request.actor))
        and (author in event.author.lower() or _is_by(event, author))
        and request.branch in (None, event.branch)
    )


def _is_by(event: Event, actor: str) -> bool:
    return actor.lower().replace("person", "human") in (event.actor.lower(), *event.actor.lower().split(":"))


def _moment(text: str | None, where: str) -> str:
    if text is None:
        return ""
    if age := re.fullmatch(r"(\d{1,5}) ?([mhdw])(?:in|inute|our|ay|eek)?s?(?: ago)?", text.lower()):
        return timestamp(max(0, time.time() - int(age[1]) * _SECONDS[age[2]]))
    moment = parse_time(text, where)
    return f"{moment[:10]}T23:59:59.999Z" if where == "until" and len(text) <= len("2026-03-08") else moment
