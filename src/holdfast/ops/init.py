"""Prepare a repository: write the settings file and the store's index, fetch the model, and index HEAD.

It ends with what it found, and what to do next. Every command works without it, and running it again changes nothing.
"""

from typing import Annotated

from holdfast.hosts.edits import FileChange
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Mode, RetrievalMode
from holdfast.model.requests import Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.onboarding.sites import exposures
from holdfast.onboarding.survey import Survey, survey
from holdfast.onboarding.team import set_up_team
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
    team: Annotated[bool, Doc("Also set up review by pull request, a check in CI, and a note in AGENTS.md.")] = False


class Initialised(Result):
    created_files: list[str]
    planned_files: list[str]
    snapshot_sha: str | None
    documents: int
    retrieval_mode: RetrievalMode
    dry_run: bool
    found: Survey | None = None
    steps: Annotated[list[str], Doc("What to do next.")] = []
    team_files: Annotated[list[FileChange], Doc("What `team` does to each of its files.")] = []

    def text(self) -> str:
        lines = [f"{'Would write' if self.dry_run else 'Wrote'} `{path}`." for path in self.planned_files]
        if self.snapshot_sha and not self.dry_run:
            indexed = f"{counted(self.documents, 'document')} at {self.snapshot_sha[:7]}"
            lines.append(f"Indexed {indexed}. Search is {self.retrieval_mode}.")
        if diffs := [file.diff for file in self.team_files if file.diff]:
            lines += ["", "````diff", *diffs, "````"]
        if found := self.found and self.found.lines():
            lines += ["", "Found:", *found]
        if self.steps:
            lines += ["", "Next:", *(f"- {step}" for step in self.steps)]
        return "\n".join(lines).strip() or "Nothing to change."


@operation(effect=Effect.WRITE, example="holdfast init")
def init(workspace: Workspace, request: Init) -> Initialised:
    store = workspace.project_store()
    with workspace.writing("init") as change:
        if (settings := change.read("project", CONFIG)) is None:
            change.write("project", CONFIG, _SETTINGS, based_on=None)
        keep_indexes(workspace, change, store, set())
        team_files, team_steps = set_up_team(workspace, change, settings) if request.team else ([], [])
        planned = [path for _, path in change.written()]
    indexed = None if workspace.dry_run else _index(workspace, request.mode)
    found = survey(workspace)
    for problem, remedy in exposures(workspace):
        workspace.warn("STORE_PUBLISHED", f"{problem}; {remedy}")
    commit = ["Commit the files above when you are ready."] if planned and not workspace.dry_run else []
    return Initialised(
        created_files=[] if workspace.dry_run else planned,
        planned_files=planned,
        snapshot_sha=indexed.snapshot_sha if indexed else None,
        documents=indexed.documents if indexed else 0,
        retrieval_mode=indexed.retrieval_mode if indexed else "keyword",
        dry_run=workspace.dry_run,
        found=found,
        steps=[*found.steps(), *team_steps, *commit],
        team_files=team_files,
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
