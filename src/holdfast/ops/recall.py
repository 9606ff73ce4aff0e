"""Get a small packet to resume from: the goal, constraints, open loops and what bears on them.

When search is unavailable the packet still holds working memory and local records, with a warning.
"""

from typing import Annotated

from holdfast.model.hits import Mode, View
from holdfast.model.requests import Positional, Request
from holdfast.model.shape import Between, Doc, Verbatim
from holdfast.ops.operation import Effect, operation
from holdfast.records.usage import note_served
from holdfast.search.prefetch import looking_ahead
from holdfast.working.packet import Packet
from holdfast.workspace import Workspace


class Recall(Request):
    goal: Annotated[str, Positional(), Verbatim(), Doc("What you are about to do. By default the saved goal.")] = ""
    thread: Annotated[str | None, Doc("The id of the thread to resume.")] = None
    view: Annotated[View | None, Doc("How much detail. For agents the default is minimal.")] = None
    budget: Annotated[int | None, Between(1), Doc("The most tokens. By default `memory.recall_budget`.")] = None
    mode: Annotated[Mode, Doc("Rank by keywords and meaning, or by keywords alone.")] = "auto"
    ingest: Annotated[bool, Doc("Do without search rather than index this commit.")] = True
    abstain: Annotated[bool, Doc("Give the nearest hits even when none is relevant.")] = True


@operation(effect=Effect.READ, example='holdfast recall "resume the token refresh fix"')
def recall(workspace: Workspace, request: Recall) -> Packet:
    with looking_ahead(workspace):
        from holdfast.search.requests import ABSTAINED
        from holdfast.working.recalling import recalled

        packet, abstained = recalled(workspace, **request.values())
    workspace.warn_of([ABSTAINED] if abstained else [])
    note_served(workspace, via="recall", ids=[hit.id for hit in packet.retrieved_hits])
    return packet
