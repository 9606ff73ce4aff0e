"""Put records in the inbox, for a person to review.

Each needs a source, and must not repeat an active, pending or rejected record. With `review = "merge"`, an agent's
project records go straight to the worktree, and the pull request is the review.
"""

from holdfast.ops.operation import Effect, operation
from holdfast.records import intake
from holdfast.records.drafting import Drafts
from holdfast.records.results import WrittenResult, written
from holdfast.review.annotations import with_suggestions
from holdfast.workspace import Workspace


class Propose(Drafts):
    pass


@operation(
    effect=Effect.WRITE,
    example='holdfast propose --kind fact --title "Jobs retry twice" --body "Then they fail." --source "#412"',
)
def propose(workspace: Workspace, request: Propose) -> WrittenResult:
    drafts, by_choice = request.drafts(), not workspace.actor.is_agent
    with workspace.writing("propose") as change:
        proposed = intake.submit(workspace, change, drafts, scope=request.scope, review=by_choice, where=request.where)
    return written(workspace, with_suggestions(workspace, proposed.records))
