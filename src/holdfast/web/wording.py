"""Refusals and warnings in the page's words: titles for ids, and buttons for flags and commands."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from holdfast.activity.changes import Changes
from holdfast.model.errors import HoldfastError, Notice, Reason
from holdfast.model.text import masked_line
from holdfast.records.lookup import Lookup
from holdfast.workspace import Workspace

_ID = re.compile(r"(?<![\w/-])[a-z0-9]{10}(?![\w/-]|\.\w)")
_COMMAND_LINE = re.compile(r"`holdfast |(?<![\w-])--[a-z]|EDITOR")
_LOOK_AGAIN = "nothing was done. It is shown here as it is now."
_REASONS = {
    "text changed": ("{name} was changed after you opened it", _LOOK_AGAIN),
    "subject changed": ("the record that {name} is about was changed after you opened it", _LOOK_AGAIN),
    "code changed": ("the code of {name} changed after you opened it", _LOOK_AGAIN),
    "status": ("{name} is {detail} by now", "nothing was done."),
    "other branch": (
        "{name} was proposed on `{detail}`",
        "if it holds on this branch too, use “Approve here”, or tick “Also those from other branches”.",
    ),
    "gone": ("`{detail}` is gone", "open its record alone, and say where that code is now."),
    "refuted": ("{name} cannot be confirmed, because its proof fails", "supersede or archive it."),
}
_STATUSES = {"active": "an active record", "candidate": "back in the inbox"}


class Refusal(NamedTuple):
    """What went wrong, and what to do."""

    message: str
    hint: str


class Wording:
    """Words what an operation answered to a form."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lookup = Lookup(workspace)

    def refusal(self, error: HoldfastError, about: Iterable[str] = ()) -> Refusal:
        """An error, by its reason. One without a reason keeps its message, and the advice that needs no terminal.

        `about` has the ids that the form carried. One that names nothing any more has no title to go by.
        """
        if error.code == "NOT_FOUND" and any(f'"{name}"' in error.message for name in about if name):
            return Refusal("what you had open is no longer here", "it was deleted, or is on another branch.")
        if error.reason:
            return self._of_reason(error.reason)
        sentences = re.split(r"(?<=[.;?]) ", re.sub(r" \(`holdfast [^`]*`\)", "", error.hint))
        advice = " ".join(each for each in sentences if not _COMMAND_LINE.search(each))
        return Refusal(self._named(error.message), self._named(advice.removeprefix("or ").removesuffix(";")))

    def warning(self, notice: Notice) -> str:
        """A warning, without the commands that it goes on to recommend."""
        first, *rest = str(notice).split("; ")
        return self._named("; ".join([first, *(each for each in rest if not _COMMAND_LINE.search(each))]))

    def _of_reason(self, reason: Reason) -> Refusal:
        message, hint = _REASONS[reason.name]
        detail = _STATUSES.get(reason.detail, reason.detail) if reason.name == "status" else reason.detail
        return Refusal(message.format(name=self._name(reason.record), detail=detail), hint)

    def _named(self, text: str) -> str:
        return text if _COMMAND_LINE.search(text) else _ID.sub(lambda found: self._name(found[0]), text)

    def _name(self, word: str) -> str:
        records = self._lookup.records.with_id(word)
        if not records and word in self._lookup.inbox.ids and (candidate := self._lookup.inbox.candidate(word)):
            records = [candidate.proposal.record]
        if records:
            return f"“{masked_line(records[0].title, 90)}”"
        return "this change" if word in self._changes.by_id else word

    @cached_property
    def _changes(self) -> Changes:
        return Changes(self._workspace)
