"""Why a packet has the hits that it has, from searches of their own so as not to alter the packet."""

from contextlib import suppress

from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Hit
from holdfast.model.records import Record
from holdfast.search.finding import find
from holdfast.search.presenting import rank_of
from holdfast.search.requests import Search
from holdfast.working.packet import Packet
from holdfast.working.recalling import goals_of, local_hits
from holdfast.workspace import Workspace

_NEAR_MISSES = 3
_DEEPEST = 100


class Explained:
    """`hits` are the packet's, with their scores. `relevant` is what search offered it, before the budget's cut."""

    def __init__(self, workspace: Workspace, packet: Packet) -> None:
        self._workspace, self._packet = workspace, packet
        self._search = search = Search(goals_of(packet), workspace.settings.memory.recall_hits, explain=True)
        self.threshold = workspace.settings.search.strictness
        self.evidence: float | None = None
        found: list[Hit] = []
        nearest: list[Hit] = []
        if search.texts and packet.snapshot_sha:
            with suppress(HoldfastError):  # The packet is still worth showing.
                answer = find(workspace, search)
                found, self.evidence = answer.hits, answer.evidence
                nearest = find(workspace, search.replace(top_k=search.top_k + _NEAR_MISSES, abstain=False)).hits
        self._local = local_hits(workspace, search, found)
        self.relevant = sorted([*self._local, *found], key=rank_of)[: search.top_k]
        reasons = {hit.citation: hit.explain for hit in self.relevant}
        self.hits = [hit.replace(explain=reasons.get(hit.citation)) for hit in packet.retrieved_hits]
        served = {hit.citation for hit in self.hits}
        self.left_out = [hit for hit in nearest if hit.citation not in served][:_NEAR_MISSES]

    def why_not(self, record: Record) -> str:
        """Why the packet lacks a record that an agent may be given."""
        if not self._search.texts:
            return "There is no goal, so nothing was searched for."
        if any(hit.id == record.id for hit in self.relevant):
            return "It is relevant, but the budget has no room for it."
        if not self._packet.snapshot_sha and record.scope != "local":
            return "Search is unavailable here."
        deeper = find(self._workspace, self._search.replace(top_k=_DEEPEST)).hits if self._packet.snapshot_sha else []
        if any(hit.id == record.id for hit in (*self._local, *deeper)):
            return f"It is relevant, but not among the best {self._search.top_k} (`memory.recall_hits`)."
        return "It is not relevant enough to the goal."
