"""Index repositories' default branches into a hub. With no names, update every repository that it has.

Only what changed is read and embedded. Several indexers may run at once, and share the work.
"""

from typing import Annotated

from holdfast.hub import repositories, schema
from holdfast.hub.database import address_of, connected
from holdfast.hub.repositories import HubRepository
from holdfast.hub.requests import Address
from holdfast.model.errors import Code, HoldfastError
from holdfast.model.hits import Mode
from holdfast.model.requests import Positional, Request, Result
from holdfast.model.shape import Between, Doc
from holdfast.model.text import counted
from holdfast.model.validation import parse_value
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class HubIndex(Request):
    sources: Annotated[
        list[str], Positional("NAME=GIT_URL"), Doc("Repositories to add. A known name needs no URL.")
    ] = []
    db: Address = None
    mode: Annotated[Mode, Doc("`auto` makes vectors if it can get the model, and `hybrid` insists.")] = "auto"
    work: Annotated[str | None, Doc("The folder for this machine's clones. By default in the user's cache.")] = None
    max_mib: Annotated[int, Between(1), Doc("Refuse a repository with more documents than this, in MiB.")] = 64


class IndexedRepository(HubRepository, kw_only=True):
    """A repository, and what this run did for it."""

    state: Annotated[str, Doc("`updated`, `unchanged`, `done elsewhere` or `failed`.")]
    new_files: int
    new_vectors: int


class HubIndexResult(Result):
    repositories: list[IndexedRepository]

    def text(self) -> str:
        lines = [
            each.line(each.state, *[counted(each.new_vectors, "new vector")] * bool(each.new_vectors))
            for each in self.repositories
        ]
        return "\n".join(lines) or "The hub has no repository. Add one as NAME=GIT_URL."

    def failure(self) -> HoldfastError | None:
        errors = {each.name: each.error for each in self.repositories if each.error}
        if not errors:
            return None
        name, first = next(iter(errors.items()))
        message = (
            f"{counted(len(errors), 'repository was', 'repositories were')} not updated; {name}: {first['message']}"
        )
        return HoldfastError(
            parse_value(Code, first["code"], "code"),
            message,
            f"{first['hint']} The others are up to date.",
        )


@operation(effect=Effect.WRITE, example="holdfast hub index --db postgresql:///hub payments=git@host:team/payments.git")
def hub_index(workspace: Workspace, request: HubIndex) -> HubIndexResult:
    from holdfast.hub.checkouts import Clones
    from holdfast.hub.indexer import Indexer
    from holdfast.hub.model import adopt, load_model

    sources = repositories.sources_in(request.sources, workspace.cwd)
    with connected(address_of(request.db)) as database:
        schema.migrate(database)
        repositories.ids_of(database, [name for name, url in sources.items() if url is None])
        if model := load_model(workspace, request.mode):
            adopt(database, model, workspace.settings.search.model)
        repositories.register(
            database, {name: url for name, url in sources.items() if url}, may_move=not workspace.actor.is_agent
        )
        indexer = Indexer(database, Clones(database, request.work), model, request.max_mib, workspace.progress)
        outcomes = indexer.run(set(repositories.ids_of(database, sources).values()) or None)
        listed = repositories.listed(database)
    return HubIndexResult(
        [
            IndexedRepository(**each.values(), **outcomes[key]._asdict())
            for key, each in listed.items()
            if key in outcomes
        ]
    )
