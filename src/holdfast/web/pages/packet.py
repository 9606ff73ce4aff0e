"""Agent's view: the result of `recall` or `why`, made as for an agent."""

import os
from contextlib import suppress

from starlette.responses import Response

from holdfast.model.actor import agent
from holdfast.model.anchors import parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Hit
from holdfast.model.tokens import estimate
from holdfast.model.validation import parse
from holdfast.ops.recall import Recall
from holdfast.ops.why import why
from holdfast.search.finding import find
from holdfast.search.requests import Search
from holdfast.web.visit import Page, Visit
from holdfast.working.packet import Packet
from holdfast.working.recalling import goals_of, local_hits, recalled
from holdfast.workspace import Workspace

_NEAR_MISSES = 3


def show(visit: Visit) -> Response:
    visit.workspace = visit.site.workspace(agent())
    visit.workspace.dry_run = True  # Nothing is being served, so nothing goes into the usage log.
    asked = visit.asked("q")
    try:
        if asked and (visit.asked("as") or _guess(visit.workspace, asked)) == "path":
            governing = visit.run(why, target=asked)
            return visit.page("packet.html", governing=governing, tokens=estimate(governing.text()))
        budget = visit.asked("budget")
        fields = {"goal": asked, "thread": visit.asked("thread"), "budget": _number(budget) if budget else None}
        packet, _ = recalled(visit.workspace, **parse(Recall, fields).values())  # The page says when there is no hit.
    except HoldfastError as error:
        visit.error = error
        return visit.page("packet.html")
    hits, left_out = _explained(visit.workspace, packet)
    return visit.page("packet.html", packet=packet, hits=hits, left_out=left_out)


def _guess(workspace: Workspace, asked: str) -> str:
    root = workspace.found_repository.root if workspace.found_repository else workspace.cwd
    is_path = os.path.lexists(root / parse_target(asked).path) or ("/" in asked and " " not in asked)
    return "path" if is_path else "goal"


def _number(text: str) -> int | str:
    """The field as a number if it is one. Other text is passed on, for the operation to refuse."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else text


def _explained(workspace: Workspace, packet: Packet) -> tuple[list[Hit], list[Hit]]:
    """Scores for the packet's hits and the nearest left out, from a second search so as not to alter the packet."""
    search = Search(goals_of(packet), workspace.settings.memory.recall_hits, explain=True)
    same: list[Hit] = []
    nearest: list[Hit] = []
    if search.texts and packet.snapshot_sha:
        with suppress(HoldfastError):  # The packet is still worth showing.
            same += find(workspace, search).hits
            nearest = find(workspace, search.replace(top_k=search.top_k + _NEAR_MISSES, abstain=False)).hits
    reasons = {hit.citation: hit.explain for hit in (*same, *local_hits(workspace, search, same))}
    served = {hit.citation for hit in packet.retrieved_hits}
    hits = [hit.replace(explain=reasons.get(hit.citation)) for hit in packet.retrieved_hits]
    return hits, [hit for hit in nearest if hit.citation not in served][:_NEAR_MISSES]


PAGES = [Page("/packet", show)]
