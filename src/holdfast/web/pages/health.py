"""Health: core memory against its budget, how fresh the records are, and which of them are used."""

from collections import Counter

from starlette.responses import Response

from holdfast.model.records import Record
from holdfast.model.standing import NEEDS_REVIEW
from holdfast.ops.audit import audit
from holdfast.ops.check import check
from holdfast.ops.core import core
from holdfast.records.catalog import StoredRecords
from holdfast.records.usage import usage_log
from holdfast.web.paging import Pager
from holdfast.web.visit import Page, Visit

_STATES = ("fresh", "moved", "changed", "gone", "unknown", "unanchored")
_CHARTED = 6


def show(visit: Visit) -> Response:
    workspace, stored = visit.workspace, StoredRecords(visit.workspace)
    active = stored.choose(("active",), (), (), anchored=False, expired=False)
    checked = visit.run(check).records if workspace.found_repository else []
    states = Counter[str](record.freshness for record in checked)
    states["unanchored"] = len(active) - states.total()
    usage = usage_log(workspace).read()
    served = Counter({summary.id: usage.served[summary.id] for summary in active if usage.served[summary.id]})
    most_used: list[tuple[Record, int]] = [
        (record, count) for name, count in served.most_common(_CHARTED) for record in stored.with_id(name)[:1]
    ]
    memory = visit.run(core)
    return visit.page(
        "health.html",
        core=memory,
        largest=sorted((file for file in memory.files if file.tokens), key=lambda file: -file.tokens)[:_CHARTED],
        active=len(active),
        states={state: states[state] for state in _STATES},
        in_doubt=sum(record.standing in NEEDS_REVIEW for record in checked),
        used=len(served),
        most_used=most_used,
        usage=usage,
    )


def show_audit(visit: Visit) -> Response:
    """The audit. It has a page of its own, because it reads and compares every record."""
    result = visit.run(audit)
    pager = Pager(len(result.findings), visit.asked("page"))
    return visit.page("audit.html", findings=pager.of(result.findings), pager=pager, checked=result.checked)


PAGES = [Page("/health", show), Page("/audit", show_audit)]
