"""The walk: show one thing, wait for a key, and run the same operation that the command of that name runs."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from holdfast.cli.output import uses_colour
from holdfast.cli.prepare import prepare
from holdfast.cli.review.keyboard import drop_typed_ahead, read_key, read_line
from holdfast.cli.review.screen import screen
from holdfast.model.errors import HoldfastError
from holdfast.model.hidden_characters import revealed
from holdfast.model.validation import parse
from holdfast.ops.catalog import lookup
from holdfast.records.catalog import StoredRecords
from holdfast.records.lookup import Lookup
from holdfast.records.versions import require_seen
from holdfast.review.view import ReviewView, awaiting_review, candidate_view, stale_records, stale_view
from holdfast.standing.documents.declared import declared_at, is_document, name_anywhere
from holdfast.workspace import Workspace

# `a` never archives a stale record and `c` never touches a candidate, so a key pressed once too often does nothing.
_RECORD_KEYS = {"a": "approve", "e": "edit", "m": "move scope", "r": "reject"}
_KEYS = {
    "add": _RECORD_KEYS,
    "replace": _RECORD_KEYS,
    "feedback": {"a": "approve, and archive the record", "u": "supersede it", "r": "reject"},
    "stale": {"c": "confirm", "u": "supersede", "x": "archive"},
    "document": {"c": "confirm"},
}
_OTHER_PROPOSAL_KEYS = {"a": "approve", "r": "reject"}
_ALWAYS = {"s": "skip", "q": "quit"}
_HINTS = {
    "text changed": "nothing was decided.",
    "subject changed": "nothing was decided.",
    "code changed": "nothing was decided.",
    "refuted": "[u] supersedes it, and [x] archives it.",
}
_NEXT_SCOPE = {"project": "global", "global": "local"}
_ViewOf = Callable[[Workspace, str], ReviewView | None]


class _Quit(Exception):
    """Raised when the reviewer quits."""


def review(new_workspace: Callable[[], Workspace]) -> None:
    """Walk through the inbox, then the stale records. Each decision is saved as it is made."""
    if not (sys.stdin and sys.stdin.isatty()):
        hint = "run it in one. A script can use `holdfast inbox`, `approve` and `reject`."
        raise HoldfastError("INVALID_INPUT", "review needs a terminal", hint)
    walk = _Walk(new_workspace)
    try:
        walk.through([proposal.id for proposal in awaiting_review(new_workspace())], walk.proposal)
        workspace = new_workspace()
        walk.through([name_anywhere(workspace, record) for record in stale_records(workspace)], walk.stale_record)
    except (_Quit, EOFError, KeyboardInterrupt):
        print("\nStopped. The rest will wait.")
    else:
        print(
            "\nThat was the last." if walk.outcomes else "Nothing to review: no proposal waits and no record is stale."
        )
    if walk.outcomes:
        print(", ".join(f"{count} {outcome}" for outcome, count in walk.outcomes.items()) + ".")


class _Walk:
    def __init__(self, new_workspace: Callable[[], Workspace]) -> None:
        self.new_workspace = new_workspace
        self.outcomes: Counter[str] = Counter()
        self._warned: set[str] = set()
        self._scope: str | None = None

    def through(self, names: list[str], view_of: _ViewOf) -> None:
        """Each view is made when its turn comes, because an earlier decision may bear on it."""
        for number, name in enumerate(names, 1):
            self._scope = outcome = None
            while not outcome and (view := self._looked_at(view_of, name)):
                drop_typed_ahead()
                print("\n" + screen(view, f"{number}/{len(names)}", colour=uses_colour(sys.stdout)))
                outcome = self._decide(view, partial(_version, view_of, self.new_workspace, name))
            if outcome:
                self.outcomes[outcome] += 1

    def proposal(self, workspace: Workspace, proposal_id: str) -> ReviewView | None:
        for proposal in awaiting_review(workspace, proposal_id):
            return candidate_view(workspace, proposal, self._scope)
        return None

    def stale_record(self, workspace: Workspace, path: str) -> ReviewView | None:
        record = declared_at(workspace, path) or StoredRecords(workspace).get(path)
        return stale_view(workspace, record) if record.status == "active" else None

    def _looked_at(self, view_of: _ViewOf, name: str) -> ReviewView | None:
        workspace = self.new_workspace()
        try:
            return view_of(workspace, name)
        except HoldfastError as error:
            print(revealed(f"\n{name} cannot be shown."))
            _report(error)
            self.outcomes["skipped"] += 1
            return None
        finally:
            self._warn(list(map(str, workspace.warnings)))

    def _decide(self, view: ReviewView, version_now: Callable[[], str | None]) -> str | None:
        """Ask for a decision, again after an error. Returns the outcome, or None if the item must be shown again."""
        keys = _KEYS.get("document" if is_document(view.record) else view.action, _OTHER_PROPOSAL_KEYS) | _ALWAYS
        if view.retired:
            del keys["a"]
        prompt = "\n" + "  ".join(f"[{key}] {meaning}" for key, meaning in keys.items()) + " > "
        while True:
            try:
                return self._act(read_key(prompt, "".join(keys)), view)
            except HoldfastError as error:
                _report(error)
                if version_now() not in (None, view.version):
                    return None

    def _act(self, key: str, view: ReviewView) -> str | None:
        # A stale record goes by its path, which names one file even where a copy has the same id.
        name = name_anywhere(self.new_workspace(), view.record) if view.action == "stale" else view.record.id
        match key:
            case "a":
                return self._approve(view)
            case "e":
                self._require_seen(view, name)
                self._run("edit", id=name, basedOn=view.version)
            case "m":
                self._scope = _NEXT_SCOPE.get(view.record.scope, "project")
            case "r":
                reason = read_line("Reason, for whoever proposes it again (optional): ")
                self._run("reject", ids=[name], reason=reason, basedOn=[view.version])
                return "rejected"
            case "c":
                return self._confirm(view, name)
            case "u":
                return self._supersede(view, name)
            case "x":
                self._run("archive", ids=[name], basedOn=[view.version])
                return "archived"
            case "s":
                return "skipped"
            case _:
                raise _Quit
        return None

    def _approve(self, view: ReviewView) -> str | None:
        repository = self.new_workspace().found_repository
        is_elsewhere = view.record.scope == "project" and repository and view.branch not in (None, repository.branch())
        question = revealed(f"It was proposed on {view.branch}. Does it hold on this branch too? [y/n] ")
        if is_elsewhere and read_key(question, "yn") == "n":
            return "skipped"
        self._run("approve", ids=[view.record.id], scope=self._scope, here=bool(is_elsewhere), basedOn=[view.version])
        return "approved"

    def _confirm(self, view: ReviewView, name: str) -> str:
        gone = [evidence.target for evidence in view.code if evidence.state == "gone"]
        places = [read_line(revealed(f"Where is {target} now? Empty drops the anchor: ")) for target in gone]
        anchors = list(filter(None, places))
        self._run("confirm", ids=[name], anchors=anchors, dropGone=bool(gone), basedOn=[view.version])
        return "confirmed"

    def _supersede(self, view: ReviewView, name: str) -> str:
        self._require_seen(view, name)
        if view.action == "feedback":
            self._run("supersede", id=view.target, report=name, reportBasedOn=view.version)
        else:
            self._run("supersede", id=name, basedOn=view.version)
        return "superseded"

    def _require_seen(self, view: ReviewView, name: str) -> None:
        """The operation checks again. This is so that nobody types in an editor what is sure to be refused."""
        require_seen(Lookup(self.new_workspace()), [name], [view.version], view.record.status)

    def _run(self, command: str, **values: Any) -> None:
        operation, workspace = lookup(command), self.new_workspace()
        assert operation is not None
        self._warn(operation(workspace, parse(operation.request, prepare(command, workspace, values))).warnings)

    def _warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                print(revealed(f"warning: {warning}"))


def _version(view_of: _ViewOf, new_workspace: Callable[[], Workspace], name: str) -> str | None:
    """The version that an item has now, unless it can no longer be shown."""
    try:
        view = view_of(new_workspace(), name)
    except HoldfastError:
        return None
    return view.version if view else None


def _report(error: HoldfastError) -> None:
    hint = _HINTS.get(error.reason.name, error.hint) if error.reason else error.hint
    print(revealed(f"error: {error}\nhint: {hint}"))
