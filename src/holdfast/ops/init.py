"""Prepare a repository: write the settings file and the store's index, fetch the model, and index HEAD.

Every command works without it, and running it again changes nothing.
"""

from typing import Annotated

from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Mode, RetrievalMode
from holdfast.model.requests import Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.ingest import Ingest, ingest
from holdfast.ops.operation import Effect, operation
from holdfast.records.folder_indexes import keep_indexes
from holdfast.search.maintenance import IngestResult, fetch_model
from holdfast.store.settings import CONFIG
from holdfast.workspace import Workspace

_SETTINGS = b"""\
# The team's Holdfast settings. All are optional, and `holdfast config` lists them.
format = 1
"""


class Init(WriteRequest):
    mode: Annotated[Mode, Doc("`keyword` fetches no model.")] = "auto"


class Initialised(Result):
    created_files: list[str]
    planned_files: list[str]
    snapshot_sha: str | None
    documents: int
    retrieval_mode: RetrievalMode
    dry_run: bool

    def text(self) -> str:
        lines = [f"{'Would write' if self.dry_run else 'Wrote'} `{path}`." for path in self.planned_files]
        if self.snapshot_sha and not self.dry_run:
            indexed = f"{counted(self.documents, 'document')} at {self.snapshot_sha[:7]}"
            lines.append(f"Indexed {indexed}. Search is {self.retrieval_mode}.")
        commit = "Commit those files when you are ready. " if self.created_files else ""
        return "\n".join([*lines, f"{commit}`holdfast install` connects your coding agents."])


@operation(effect=Effect.WRITE, example="holdfast init")
def init(workspace: Workspace, request: Init) -> Initialised:
    store = workspace.project_store()
    with workspace.writing("init") as change:
        if change.read("project", CONFIG) is None:
            change.write("project", CONFIG, _SETTINGS, based_on=None)
        keep_indexes(workspace, change, store, set())
        planned = [path for _, path in change.written()]
    indexed = None if workspace.dry_run else _index(workspace, request.mode)
    return Initialised(
        created_files=[] if workspace.dry_run else planned,
        planned_files=planned,
        snapshot_sha=indexed.snapshot_sha if indexed else None,
        documents=indexed.documents if indexed else 0,
        retrieval_mode=indexed.retrieval_mode if indexed else "keyword",
        dry_run=workspace.dry_run,
    )


def _index(workspace: Workspace, mode: Mode) -> IngestResult | None:
    try:
        return ingest(workspace, Ingest(mode=mode))
    except HoldfastError as error:
        if error.code != "SNAPSHOT_NO_HEAD":
            raise
    workspace.warn("SNAPSHOT_NO_HEAD", "there is no commit yet, so there is nothing to index")
    if mode != "keyword":
        fetch_model(workspace)
    return None
