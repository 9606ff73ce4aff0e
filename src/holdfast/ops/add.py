"""Write records. A person's are active at once; an agent's become proposals.

Give one record by flags, one or many as JSON with `--input`, or neither to write one in `$EDITOR`.
"""

from holdfast.ops.operation import Effect, operation
from holdfast.records import intake
from holdfast.records.drafting import Drafts
from holdfast.records.results import WrittenResult, written
from holdfast.review.annotations import with_suggestions
from holdfast.workspace import Workspace


class Add(Drafts):
    pass


@operation(
    effect=Effect.WRITE, example='holdfast add --kind fact --title "The API listens on 7100" --body "Set in app.toml."'
)
def add(workspace: Workspace, request: Add) -> WrittenResult:
    drafts = request.drafts()
    # A person's word is not gated, so their `add` reads no other record, however many there are.
    duplicates: intake.Duplicates = "refuse" if workspace.actor.is_agent else "allow"
    with workspace.writing(
        "propose" if intake.needs_review(workspace, request.scope or "project") else "add"
    ) as change:
        added = intake.submit(
            workspace, change, drafts, scope=request.scope, duplicates=duplicates, where=request.where
        )
    return written(workspace, with_suggestions(workspace, added.records))
