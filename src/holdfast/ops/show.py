"""Print one record or proposal in full."""

from typing import Annotated

from holdfast.model.records import Record, title_line
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Doc
from holdfast.model.standing import WORDS
from holdfast.ops.operation import Effect, operation
from holdfast.records.lookup import Lookup, not_here
from holdfast.records.results import ShownRecord
from holdfast.records.versions import version_now
from holdfast.review.annotations import described, for_review
from holdfast.standing.documents.declared import declared_at
from holdfast.workspace import Workspace


class Show(Request):
    id: Annotated[
        str, Positional(), Doc("The record's id, a unique prefix of it, or its path; or a document with anchors.")
    ]


class ShowResult(Result):
    record: ShownRecord

    def text(self) -> str:
        record = self.record
        facts = {
            "id": record.id,
            "kind": record.kind,
            "status": record.status + (" (expired)" if record.expired else ""),
            "scope": record.scope,
            "path": record.path,
            "about": record.target,
            "branch": record.branch,
            "tags": ", ".join(record.tags),
            "aliases": ", ".join(record.aliases),
            "sources": "; ".join(f"{source.reference} ({source.kind})" for source in record.sources),
            "anchors": ", ".join(f"`{anchor.target}`" for anchor in record.anchors),
            **record.delivery(),
            "freshness": record.freshness if record.anchors else None,
            "standing": record.standing and WORDS[record.standing],
            "supersedes": ", ".join(record.supersedes) if record.action is None else None,
            "expires": record.expires,
            "access": "people only" if record.access == "human" else None,
            "created": record.created,
            "proposed by": record.proposed_by,
            "approved by": record.approved_by,
        }
        lines = [f"- {name}: {title_line(value)}" for name, value in facts.items() if value]
        lines += (f"- {remark}" for remark in record.remarks())
        parts = [f"# {record.title}", "\n".join(lines), record.body, record.diff]
        return "\n\n".join(filter(None, parts))


@operation(effect=Effect.READ, example="holdfast show k7m2")
def show(workspace: Workspace, request: Show) -> ShowResult:
    lookup = Lookup(workspace)
    found = declared_at(workspace, request.id) or lookup.find(request.id)
    version = version_now(workspace, lookup.records, found if isinstance(found, Record) else found.proposal)
    if isinstance(found, Record):
        return ShowResult(described(workspace, lookup.records, found).replace(version=version))
    if found.status == "active":
        raise not_here(found)
    shown = for_review(workspace, [found])[0].replace(version=version)
    if found.proposal.action == "core" and not workspace.actor.is_agent:
        from holdfast.core_memory.proposals import proposal_diff

        shown = shown.replace(diff=proposal_diff(workspace, found.proposal))
    return ShowResult(shown)
