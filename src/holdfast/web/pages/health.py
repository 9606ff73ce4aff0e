"""Health: secrets, what a session's start costs, the records' standing, and which of them are used."""

from collections import Counter

from starlette.responses import Response

from holdfast.hooks.framing import size
from holdfast.hooks.trials import Trial
from holdfast.model.records import Record
from holdfast.model.secrets import masked
from holdfast.model.standing import BEST_TO_WORST
from holdfast.model.tokens import estimate
from holdfast.ops.check import check
from holdfast.ops.core import core
from holdfast.records.catalog import StoredRecords
from holdfast.records.usage import usage_log, use_counts
from holdfast.review.inspection import Inspection
from holdfast.web.pages.audit import links_of
from holdfast.web.pages.packet import as_agent
from holdfast.web.visit import Page, Visit

_CHARTED = 6


def show(visit: Visit) -> Response:
    workspace, stored = visit.workspace, StoredRecords(visit.workspace)
    active = stored.choose(("active",), (), (), anchored=False, expired=False)
    checked = visit.run(check).records if workspace.found_repository else []
    ids = {summary.id for summary in active}
    checked = [record for record in checked if record.id in ids]  # `check` gives documents too.
    standings = Counter[str](record.standing for record in checked if record.standing)
    usage = usage_log(workspace).read()
    served = Counter({summary.id: usage.served[summary.id] for summary in active if usage.served[summary.id]})
    most_used: list[tuple[Record, int]] = [
        (record, count) for name, count in served.most_common(_CHARTED) for record in stored.with_id(name)[:1]
    ]
    memory, opening = visit.run(core), Trial(as_agent(visit), "start").answer.text
    return visit.page(
        "health.html",
        secrets=[(masked(each), links_of(visit, stored, each)) for each in Inspection(workspace).secrets()],
        opening={"tokens": estimate(opening), "bytes": size(opening)},
        core=memory,
        largest=sorted((file for file in memory.files if file.tokens), key=lambda file: -file.tokens)[:_CHARTED],
        active=len(active),
        standings={name: standings[name] for name in BEST_TO_WORST} | {"unanchored": len(active) - standings.total()},
        moved=sum(record.freshness == "moved" for record in checked),
        counts=use_counts(workspace, (summary.id for summary in active)),
        most_used=most_used,
        usage=usage,
    )


PAGES = [Page("/health", show)]
