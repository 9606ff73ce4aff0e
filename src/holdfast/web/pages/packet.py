"""Agent's view: what a hook, `recall` or `why` gives an agent, and why it gives no more."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, cast, get_args

from starlette.responses import Response

from holdfast.git.repository import discover
from holdfast.hooks.trials import Occasion, Trial
from holdfast.hosts.claude import HOST
from holdfast.model.actor import agent
from holdfast.model.anchors import parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record
from holdfast.model.secrets import masked
from holdfast.model.tokens import estimate
from holdfast.model.validation import parse
from holdfast.ops.recall import Recall, recall
from holdfast.ops.why import why
from holdfast.records.results import ShownRecord
from holdfast.review.delivery import every_record, is_about, is_named, why_withheld
from holdfast.search.requests import ABSTAINED
from holdfast.web.visit import Page, Visit
from holdfast.working.explaining import Explained
from holdfast.working.resume import resume
from holdfast.workspace import Workspace

_MOST_EXPLAINED = 20


class _Sent(NamedTuple):
    """The agent's text, the ids of the records in it, why another is not, and what else the template draws."""

    text: str
    has: Callable[[str], bool]
    why_not: Callable[[Record], str]
    details: dict[str, Any]


def show(visit: Visit) -> Response:
    repository = visit.workspace.found_repository
    branches = {
        root: found.branch() for root in (repository.worktrees() if repository else ()) if (found := discover(root))
    }
    frame: dict[str, Any] = {"worktrees": branches, "worktree": None, "moment": "goal"}
    try:
        root, thread = _place(visit, branches)
        workspace = as_agent(visit, root)
        moment = visit.asked("as") or _guess(workspace, visit.asked("q"))
        frame |= {"worktree": root, "moment": moment, "thread": thread}
        if not visit.asked("q") and moment not in ("goal", "start"):
            return visit.page("packet.html", **frame)
        sent = _sent(visit, workspace, moment, thread)
    except HoldfastError as error:
        visit.error = error
        return visit.page("packet.html", **frame)
    visit.workspace.warn_of(each for each in workspace.warnings if each != ABSTAINED)  # The page says that itself.
    person = Workspace(workspace.cwd, visit.workspace.actor, caches=workspace.caches)
    person.dry_run = True
    verdicts = _verdicts(person, sent, visit.asked("record"), visit.asked("q"), is_path=moment in ("file", "path"))
    return visit.page("packet.html", text=sent.text, tokens=estimate(sent.text), **frame, **sent.details, **verdicts)


def as_agent(visit: Visit, root: Path | None = None) -> Workspace:
    """An agent's workspace in a worktree. Nothing is being served, so nothing goes into the usage log."""
    workspace = Workspace(root or visit.site.cwd, agent(HOST.actor), caches=visit.workspace.caches)
    workspace.dry_run = True
    return workspace


def _place(visit: Visit, branches: dict[Path, str | None]) -> tuple[Path | None, str]:
    """The worktree to answer in, if not the page's own, and the thread to name, if `recall` would take another."""
    if name := visit.asked("worktree"):
        if Path(name) not in branches:
            raise HoldfastError("NOT_FOUND", "this clone has no such worktree", "choose one from the list.")
        return Path(name), ""
    named = resume(visit.workspace, thread=visit.asked("thread")) if visit.asked("thread") else None
    if named is None:
        return None, ""
    for root, branch in branches.items():
        if any(seat.branch == branch and seat.worktree in (None, root.name) for seat in named.thread.seats):
            usual = resume(as_agent(visit, root))
            return root, "" if usual and usual.thread.id == named.thread.id else named.thread.id
    return None, named.thread.id


def _guess(workspace: Workspace, asked: str) -> str:
    """Only what is plainly a path is read as one: `docs` and `CI/CD` are goals."""
    root = workspace.found_repository.root if workspace.found_repository else workspace.cwd
    if asked and os.path.isfile(root / asked):
        return "file"
    is_code = asked and os.path.isfile(root / parse_target(asked).path)
    return "path" if is_code or (asked.endswith("/") and os.path.isdir(root / asked)) else "goal"


def _sent(visit: Visit, workspace: Workspace, moment: str, thread: str) -> _Sent:
    asked = visit.asked("q").replace("\r\n", "\n")
    if moment in get_args(Occasion):
        if "\0" in asked:
            raise HoldfastError("INVALID_INPUT", "the text has a NUL character in it", "type it again.")
        trial = Trial(workspace, cast("Occasion", moment), asked)
        text = trial.answer.text
        return _Sent(text, lambda name: f"\n- [{name}]" in text, trial.why_not, {"trial": trial})
    if moment == "path":
        governing = why(workspace, parse(why.request, {"target": asked}))
        text, ids = governing.text(), {record.id for record in governing.records}

        def why_not(record: Record) -> str:
            return "It is only counted: the list is full." if record.id in ids else "It is not about this code."

        return _Sent(text, lambda name: name in ids and f"- `{name}`" in text, why_not, {"governing": governing})
    if moment != "goal":
        raise HoldfastError("INVALID_INPUT", "there is no such moment", "choose one from the list.")
    budget = visit.asked("budget")
    fields = {"goal": asked, "thread": thread or None, "budget": _number(budget) if budget else None}
    packet = recall(workspace, parse(Recall, fields))
    search, served = Explained(workspace, packet), {hit.id for hit in packet.retrieved_hits}
    return _Sent(packet.text(), served.__contains__, search.why_not, {"packet": packet, "search": search})


def _number(text: str) -> int | str:
    """The field as a number if it is one. Other text is passed on, for the operation to refuse."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else text


def _verdicts(person: Workspace, sent: _Sent, wanted: str, asked: str, *, is_path: bool) -> dict[str, Any]:
    """Whether the `wanted` record is sent, and why not. The same for those that the text names or covers."""
    records = every_record(person) if wanted or asked else []
    chosen = [record for record in records if wanted and is_named(record, wanted)]
    expected = [
        record
        for record in reversed(records)
        if asked and (is_named(record, asked) or (is_path and is_about(record, asked))) and not sent.has(record.id)
    ]
    listed = list({record.id: record for record in (*chosen, *expected)}.values())
    verdicts = [
        [ShownRecord.of(record), None if sent.has(record.id) else why_withheld(record) or sent.why_not(record)]
        for record in listed[:_MOST_EXPLAINED]
    ]
    return {"verdicts": masked(verdicts), "more": len(listed) - len(verdicts), "unknown": bool(wanted and not chosen)}


PAGES = [Page("/packet", show)]
