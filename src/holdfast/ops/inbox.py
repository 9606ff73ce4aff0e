"""List the proposals that await review, oldest first, with their review flags.

An agent sees which proposals are waiting, but not their text.
"""

from holdfast.model.requests import Request
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.records.candidates import inbox_of, visible
from holdfast.records.results import RecordsResult
from holdfast.review.annotations import for_review
from holdfast.workspace import Workspace


class Inbox(Request):
    pass


class InboxResult(RecordsResult):
    def text(self) -> str:
        if not self.records:
            return "The inbox is empty."
        advice = "`holdfast review` walks through them; `show`, `approve` and `reject` take an id."
        return f"# {counted(len(self.records), 'proposal')}, not yet reviewed\n\n{super().text()}\n\n{advice}"


@operation(effect=Effect.READ, example="holdfast inbox")
def inbox(workspace: Workspace, request: Inbox) -> InboxResult:
    return InboxResult(for_review(workspace, visible(workspace, inbox_of(workspace).pending())))
