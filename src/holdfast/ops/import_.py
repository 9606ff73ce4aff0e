"""Bring in another tool's memory, a host's rule files, a folder of ADRs or notes, or a Holdfast archive.

The format is detected. Sources, dates and status are kept, and what nobody had reviewed waits in the inbox. Importing
the same thing again adds nothing, and whatever could not be carried over is listed.
"""

from collections import Counter
from typing import Annotated

from holdfast.interop.archive import is_archive
from holdfast.interop.detection import Format, locate_source, read_source
from holdfast.interop.import_batch import Skipped, capped, skipped_lines
from holdfast.interop.import_pages import stage_pages
from holdfast.interop.import_records import stage_records
from holdfast.interop.import_run import ImportRun
from holdfast.interop.import_sessions import stage_sessions
from holdfast.interop.stormbuffer import is_export
from holdfast.interop.user_paths import is_in_memory
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Scope
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.records.lookup import changing
from holdfast.records.results import ShownRecord
from holdfast.workspace import Workspace


class Import(WriteRequest):
    path: Annotated[
        str | None, Positional("PATH"), Doc("A file or folder. By default, another tool's memory of this repository.")
    ] = None
    from_: Annotated[Format | None, Doc("The format, where it cannot be told.")] = None
    scope: Annotated[Scope | None, Doc("Where all records go, if not to the scope that each had.")] = None
    review: Annotated[bool, Doc("Send even what was reviewed to the inbox.")] = False
    approve: Annotated[bool, Doc("You have read the notes of a memory folder, so they need not wait.")] = False

    @classmethod
    def from_input(cls, payload: object) -> object:
        if is_archive(payload) or is_export(payload):
            hint = "give its file as the path: `holdfast import FILE`."
            raise HoldfastError(
                "INVALID_INPUT", "--input takes this command's fields, not what is to be imported", hint
            )
        return payload


class Imported(Result):
    source: str
    from_: Format
    records: Annotated[list[ShownRecord], Doc("New records and proposals. A `candidate` awaits review.")]
    files: Annotated[list[str], Doc("Core files and indexes that were written.")]
    sessions: Annotated[list[str], Doc("The ids of new sessions.")]
    known: Annotated[int, Doc("How many things were here already.")]
    skipped: Annotated[list[Skipped], Doc("What was not carried over, and why.")]
    dry_run: bool

    def text(self) -> str:
        waiting = sum(record.status == "candidate" for record in self.records)
        amounts = {
            "record": len(self.records) - waiting,
            "candidate": waiting,
            "core file": len(self.files),
            "session": len(self.sessions),
        }
        new = ", ".join(counted(number, noun) for noun, number in amounts.items() if number) or "nothing new"
        lines = [f"{'Would import' if self.dry_run else 'Imported'} {new} from {self.source} ({self.from_})."]
        lines += [f"Here already: {self.known:,}."] * bool(self.known)
        if listed := [*(record.line() for record in self.records), *(f"- {path}" for path in self.files)]:
            lines += ["", *capped(listed)]
        lines += skipped_lines(self.skipped)
        if self.dry_run:
            lines.append("\nThis was a dry run: nothing was written.")
        elif waiting:
            lines.append("\nNothing in the inbox is retrieved until a person approves it: `holdfast review`.")
        return "\n".join(lines)


@operation(effect=Effect.WRITE, example="holdfast import ../old-project --dry-run")
def import_(workspace: Workspace, request: Import) -> Imported:
    _check_choices(workspace, request)
    path, chosen = locate_source(workspace, request.path, request.from_)
    if path.is_dir() and is_in_memory(workspace, path):
        raise HoldfastError("INVALID_INPUT", "that folder is part of this memory", "name another tool's folder.")
    name, batch = read_source(workspace, path, chosen, is_named=bool(request.path))
    with changing(workspace, "import") as (lookup, change):
        run = ImportRun(lookup, change, batch, request.scope, request.review, request.approve)
        stage_pages(run)
        stage_records(run)
        stage_sessions(run)
    skipped = run.skipped()
    workspace.warn_of(batch.notices)
    for code, number in Counter(each.code for each in skipped).items():
        workspace.warn(code, f"{counted(number, 'item')} of the source, listed under what was not carried over")
    if batch.is_private and any(record.scope == "project" for record in run.records):
        workspace.warn(
            "WAS_PRIVATE",
            "the source was yours alone, but project records get committed and `sync` shares project candidates. "
            "To keep them in this clone, import with `--scope local` instead (`holdfast undo` takes an import back)",
        )
    return Imported(
        source=workspace.shown(path),
        from_=name,
        records=run.records,
        files=run.files,
        sessions=run.sessions,
        known=run.known,
        skipped=skipped,
        dry_run=workspace.dry_run,
    )


def _check_choices(workspace: Workspace, request: Import) -> None:
    if request.approve and request.review:
        raise HoldfastError("INVALID_INPUT", "approve and review contradict each other", "give one of them.")
    if request.approve and not workspace.actor.present:
        hint = "leave it out, and the notes wait in the inbox. A person's own script may set HOLDFAST_ACTOR=human."
        raise HoldfastError("NOT_PERMITTED", "only a person at a terminal may approve an import", hint)
