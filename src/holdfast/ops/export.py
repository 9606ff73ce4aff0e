"""Write this memory out: as an archive that `import` restores, or as an Agent Memory folder for another tool.

An archive holds the records, core memory, sessions and inbox of every scope. A folder holds what an agent is served:
core memory and the active records.
"""

from typing import Annotated, Literal

from holdfast.interop.agent_memory_export import write_folder
from holdfast.interop.archive import write_archive
from holdfast.interop.export_contents import ExportCollector
from holdfast.interop.export_files import check_folder, destination, write_files
from holdfast.interop.import_batch import Skipped, skipped_lines
from holdfast.interop.source import MOST_ITEMS
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES, size_text
from holdfast.model.records import Scope
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace

Target = Literal["archive", "agent-memory"]


class Export(WriteRequest):
    path: Annotated[str, Positional("PATH"), Doc("The archive's file, or a folder that is new or empty.")]
    to: Annotated[Target, Doc("The format.")] = "archive"
    scopes: Annotated[list[Scope], Doc("A scope. By default all for an archive, and project for a folder.")] = []
    force: Annotated[bool, Doc("Replace an earlier archive. Nothing else is ever overwritten.")] = False


class Exported(Result):
    path: str
    to: Target
    scopes: list[str]
    record_count: int
    file_count: Annotated[int, Doc("Markdown files: records, core files and indexes.")]
    session_count: int
    inbox_count: Annotated[int, Doc("Proposals that wait or were rejected.")]
    skipped: Annotated[list[Skipped], Doc("What was not carried over, and why.")]
    dry_run: bool

    def text(self) -> str:
        others = {"session": self.session_count, "proposal": self.inbox_count}
        amounts = [f"{counted(self.record_count, 'record')} in {counted(self.file_count, 'file')}"]
        amounts += [counted(number, noun) for noun, number in others.items() if number]
        verb = "Would export" if self.dry_run else "Exported"
        opening = f"{verb} {', '.join(amounts)} to {self.path} ({self.to}: {', '.join(self.scopes)})."
        return "\n".join([opening, *skipped_lines(self.skipped)])


@operation(effect=Effect.WRITE, example="holdfast export ../memory.json")
def export(workspace: Workspace, request: Export) -> Exported:
    path = destination(workspace, request.path, archive=request.to == "archive", force=request.force)
    scopes = _scopes(workspace, request)
    collector = ExportCollector(workspace, scopes, for_agents=workspace.actor.is_agent or request.to != "archive")
    if request.to == "archive":
        contents = collector.contents()
        counts = len(contents.files), len(contents.sessions), len(contents.inbox)
        files = {path: write_archive(contents)}
        if len(files[path]) > BATCH_BYTES or sum(counts) > MOST_ITEMS:
            message = f"the archive would be past what import reads: {size_text(BATCH_BYTES)} or {MOST_ITEMS:,} items"
            raise HoldfastError("LIMIT_EXCEEDED", message, "export one --scope at a time, or copy the store's folder.")
    else:
        texts = write_folder(collector.notes(), collector.omissions)
        counts = len(texts), 0, 0
        files = {path / name: text.encode("utf-8", "replace") for name, text in texts.items()}
        check_folder(path, files)
    if not workspace.dry_run:
        write_files(files)
    skipped = collector.omissions.listed()
    if any(each.code == "SECRET_DETECTED" for each in skipped):
        workspace.warn("SECRET_DETECTED", "what looks like a secret is left out of the export, but is still here")
    if collector.has_private:
        workspace.warn("PRIVATE_CONTENT", "it holds local, global or people-only memory, so do not commit or share it")
    return Exported(workspace.shown(path), request.to, scopes, collector.records, *counts, skipped, workspace.dry_run)


def _scopes(workspace: Workspace, request: Export) -> list[str]:
    if request.scopes:
        return [scope for scope in ("project", "global", "local") if scope in request.scopes]
    if workspace.found_repository is None or workspace.repository.root == workspace.global_root:
        return ["global"]
    return ["project", "global", "local"] if request.to == "archive" else ["project"]
