"""Search every repository of a hub. Each hit names its repository and its commit."""

from holdfast.hub import schema
from holdfast.hub.database import address_of, connected, reading
from holdfast.hub.requests import Address, HubSearch
from holdfast.hub.results import HubQueryResult
from holdfast.hub.scope import Scope
from holdfast.ops.operation import Effect, operation
from holdfast.search.options import view_for
from holdfast.workspace import Workspace


class HubQuery(HubSearch):
    db: Address = None


@operation(effect=Effect.READ, example='holdfast hub query --db postgresql:///hub "certificate expired on deploy"')
def hub_query(workspace: Workspace, request: HubQuery) -> HubQueryResult:
    from holdfast.hub.model import load_model
    from holdfast.hub.searching import search_hub

    with connected(address_of(request.db)) as database:
        schema.require_current(database)
        hub_model, _ = schema.described(database)
        model = load_model(workspace, request.mode) if hub_model else None
        with reading(database):
            asked = request.replace(view=view_for(workspace, request.view))
            result, notices = search_hub(Scope(database, None), asked, workspace.caches.stemmer, model)
    workspace.warn_of(notices)
    return result
