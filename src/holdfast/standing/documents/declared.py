"""Documents that declare `anchors` or `applies`, and so are checked and confirmed as records are."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from holdfast.git.removals import documents_matching
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Anchor, Record
from holdfast.model.text import decode
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.store.changes import Change


def declared_documents(workspace: Workspace) -> list[Record]:
    """Every current document that declares some code, as a record."""
    pattern = "^(anchors|applies)[[:space:]]*:"
    return _as_records(workspace, documents_matching(workspace.repository, pattern, workspace.settings.memory.dir))


def declared_at(workspace: Workspace, name: str) -> Record | None:
    """The declaring document that a path from the current folder or from the root names, if there is one."""
    if workspace.found_repository is None or "." not in name or "\0" in name:
        return None
    root = workspace.repository.root
    places = ((base / name).resolve() for base in (workspace.cwd, root))
    paths = [workspace.shown(place) for place in places if place.is_relative_to(root)]
    return next(iter(_as_records(workspace, paths[:1]) or _as_records(workspace, paths[1:])), None)


def name_anywhere(workspace: Workspace, record: Record) -> str:
    """A path for a record or a document that names the same file from any folder."""
    return str(workspace.repository.root / record.path) if is_document(record) else record.path


def is_document(record: Record) -> bool:
    """Whether a record stands for a document. No real record's id is a path."""
    return record.id == record.path


def save_anchors(workspace: Workspace, change: "Change", document: Record, anchors: list[Anchor]) -> Record:
    """Rewrite a document's `anchors`, and no other line of it."""
    from holdfast.formats.document_places import declared_record
    from holdfast.formats.front_matter import read_front_matter
    from holdfast.formats.record_file import stored_fields
    from holdfast.formats.record_rewrite import rewrite_fields

    before = change.read("project", document.path) or b""
    current = declared_record(read_front_matter(decode(before)), document.path)
    if current is None or current.anchors != document.anchors:
        raise HoldfastError("CONFLICT", f"the anchors of {document.path} have just changed", "run the command again.")
    saved = document.replace(anchors=anchors)
    after = rewrite_fields(before, {"anchors": stored_fields(saved).get("anchors")})
    change.write("project", document.path, after, based_on=before)
    return saved


def confirm_document(workspace: Workspace, change: "Change", document: Record, anchors: list[Anchor]) -> Record:
    """Save renewed anchors. A document has no inbox, so an agent may only where the pull request is the review."""
    from holdfast.records.intake import needs_review

    if needs_review(workspace, "project"):
        hint = f"correct the document if it needs that, then ask a person to run `holdfast confirm {document.path}`."
        raise HoldfastError("NOT_PERMITTED", "only a person may confirm a document", hint)
    return save_anchors(workspace, change, document, anchors)


def _as_records(workspace: Workspace, paths: Iterable[str]) -> list[Record]:
    if not paths:
        return []
    from holdfast.formats.document_places import declared_record
    from holdfast.formats.front_matter import read_front_matter
    from holdfast.standing.documents.choosing import among_documents, readable_documents

    outside = (path for path in paths if not path.startswith(f"{workspace.settings.memory.dir}/"))
    files = readable_documents(workspace, among_documents(workspace, outside))
    return [record for file in files if (record := declared_record(read_front_matter(decode(file.source)), file.path))]
