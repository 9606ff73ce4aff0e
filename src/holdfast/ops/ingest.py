"""Index a commit: keywords first, then vectors. Only what is new costs anything.

Searches index what they need by themselves. This also fetches the model and finishes every vector.
"""

from typing import Annotated

from holdfast.model.hits import Mode
from holdfast.model.requests import Request
from holdfast.model.shape import Doc
from holdfast.ops.operation import Effect, operation
from holdfast.search.maintenance import IngestResult, ingest_commit
from holdfast.search.options import At
from holdfast.workspace import Workspace


class Ingest(Request):
    at: At = None
    mode: Annotated[Mode, Doc("`keyword` makes no vectors. `hybrid` fails when there is no model.")] = "auto"
    dry_run: Annotated[bool, Doc("Count what would be indexed, but index nothing.")] = False
    all: Annotated[bool, Doc("Accepted for RAGit's scripts. A snapshot is always whole.")] = False


@operation(effect=Effect.READ, example="holdfast ingest")
def ingest(workspace: Workspace, request: Ingest) -> IngestResult:
    return ingest_commit(workspace, request.at, request.mode, dry_run=request.dry_run)
