"""What a reader may ask of a hub, over HTTP or MCP, and the fields that the hub's commands share."""

from typing import Annotated

from holdfast.model.hits import Mode, View
from holdfast.model.requests import Flag, Positional, Request
from holdfast.model.shape import Between, Doc

Address = Annotated[str | None, Doc("The PostgreSQL database. By default `HOLDFAST_HUB_DB`.")]
RepositoryName = Annotated[str | None, Doc("Needed when the token has several repositories.")]
RepositoryFlags = Flag("repository", "repositories", "repo")


class HubSearch(Request):
    query: Annotated[str, Positional("TEXT"), Doc("Words, an identifier or a question. Nothing in it is syntax.")]
    top_k: Annotated[int, Between(1, 100), Doc("The most hits to return.")] = 5
    mode: Annotated[Mode, Doc("`auto` uses meaning when every repository has vectors. `hybrid` insists.")] = "auto"
    view: Annotated[View | None, Doc("How much of each hit to show. `full` has its whole text.")] = None
    repositories: Annotated[list[str], RepositoryFlags, Doc("Only these repositories.")] = []
    kinds: Annotated[list[str], Doc("Only these kinds of record or types of document.")] = []
    tags: Annotated[list[str], Doc("Only what has all these tags.")] = []
    paths: Annotated[list[str], Doc("Only these files, folders or globs.")] = []
    abstain: Annotated[bool, Doc("With abstention off, the nearest hits come back even when none is relevant.")] = True
    explain: Annotated[bool, Doc("Say why each hit ranks where it does.")] = False
    without: Annotated[list[str], Flag(), Doc("Leave out the repositories with these address digests.")] = []


class HubRead(Request):
    id: Annotated[str, Doc("A record's id, a file's path, or a hit's citation.")]
    repository: RepositoryName = None
    line: Annotated[
        int | None, Between(1), Doc("Start at this line. By default the first, or in a long file the cited one.")
    ] = None


class HubWhy(Request):
    target: Annotated[str, Doc("A folder, a file or FILE::SYMBOL.")]
    repository: RepositoryName = None


class HubCore(Request):
    repository: RepositoryName = None
