"""Show a hub's repositories: the commit that each is served at, its size, and why its last update failed."""

from typing import Annotated

from holdfast.hub import repositories, schema
from holdfast.hub.database import address_of, connected
from holdfast.hub.repositories import HubRepository
from holdfast.hub.requests import Address
from holdfast.model.requests import Request, Result
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class HubStatus(Request):
    db: Address = None


class HubStatusResult(Result):
    repositories: list[HubRepository]
    model: Annotated[str | None, Doc("The embedding model that the hub's vectors are from.")]
    schema_version: int

    def text(self) -> str:
        sizes = counted(len(self.repositories), "repository", "repositories")
        sizes += f", {counted(sum(each.chunks for each in self.repositories), 'passage')}"
        lines = [each.line(*[f"checked {each.checked}"] * bool(each.checked)) for each in self.repositories]
        return "\n".join([f"{sizes}, {f'vectors from {self.model}' if self.model else 'no vectors'}.", "", *lines])


@operation(effect=Effect.READ, example="holdfast hub status --db postgresql:///hub")
def hub_status(workspace: Workspace, request: HubStatus) -> HubStatusResult:
    with connected(address_of(request.db)) as database:
        schema.require_current(database)
        return HubStatusResult(list(repositories.listed(database).values()), *schema.described(database))
