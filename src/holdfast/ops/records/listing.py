"""List records, oldest first: the active, unexpired ones unless `--status` asks for others."""

from typing import Annotated, Literal

from holdfast.model.records import Kind
from holdfast.model.shape import Doc
from holdfast.ops.operation import Effect, Request, operation
from holdfast.ops.records.annotating import described
from holdfast.ops.records.candidates import visible
from holdfast.ops.records.lookup import Lookup
from holdfast.ops.records.results import RecordsResult, ShownRecord, shown_candidate
from holdfast.ops.workspace import Workspace

Listed = Literal["active", "expired", "candidate", "rejected", "superseded", "archived", "all"]


class ListRecords(Request):
    status: Annotated[list[Listed], Doc("Only these statuses.")] = []
    kind: Annotated[list[Kind], Doc("Only these kinds.")] = []
    scope: Annotated[list[Literal["project", "global", "local", "attached"]], Doc("Only these scopes.")] = []
    tag: Annotated[list[str], Doc("Only records that have all of these tags.")] = []

    @classmethod
    def adapt(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        return {key: [item] if key in cls.defaults and isinstance(item, str) else item for key, item in value.items()}


@operation(effect=Effect.READ, example="holdfast list --kind decision")
def list_(workspace: Workspace, request: ListRecords) -> RecordsResult:
    wanted = set(request.status or ["active"])
    lookup = Lookup(workspace)
    statuses = () if "all" in wanted else {"active" if status == "expired" else status for status in wanted}
    stored = lookup.records.select(statuses, request.kind, request.scope, expired=wanted != {"active"})
    candidates = lookup.inbox.pending() if wanted & {"candidate", "all"} else []
    candidates += lookup.inbox.rejected() if wanted & {"rejected", "all"} else []
    shown = [described(workspace, lookup.records, record) for record in stored]
    shown += [shown_candidate(workspace, candidate) for candidate in visible(workspace, candidates)]
    return RecordsResult([record for record in shown if _passes(record, request, wanted)])


def _passes(record: ShownRecord, request: ListRecords, wanted: set[str]) -> bool:
    status = "expired" if record.status == "active" and record.expired else record.status
    return (
        not wanted.isdisjoint((status, "all"))
        and (not request.kind or record.kind in request.kind)
        and (not request.scope or record.scope in request.scope)
        and {tag.casefold() for tag in request.tag} <= {tag.casefold() for tag in record.tags}
    )
