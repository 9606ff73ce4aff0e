"""One server's model and database connections, and the questions that it answers with them."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from holdfast.hub import reading, schema
from holdfast.hub.database import Database, connect, translated
from holdfast.hub.database import reading as one_view
from holdfast.hub.requests import HubCore, HubRead, HubSearch, HubWhy
from holdfast.hub.scope import Scope
from holdfast.hub.searching import search_hub
from holdfast.index.stemming import Stemmer
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.requests import Request, Result

if TYPE_CHECKING:
    from holdfast.index.embedder import Embedder

REQUESTS: dict[str, type[Request]] = {"search": HubSearch, "read": HubRead, "why": HubWhy, "core": HubCore}
_MOST_WAITING = 256
_SESSION = "SET statement_timeout = '10s'; SET idle_in_transaction_session_timeout = '30s'"
_Answer = TypeVar("_Answer")


class Replica:
    """Each of its threads has a connection of its own, and makes a new one when the database has restarted."""

    def __init__(self, address: str, model: "Embedder | None", connections: int) -> None:
        self._address = address
        self._threads, self._own = ThreadPoolExecutor(connections, "hub"), threading.local()
        self._waiting = 0
        stemmer = Stemmer()
        self._answerers: dict[str, Callable[[Scope, Any], tuple[Result, list[Notice]]]] = {
            "search": lambda scope, request: search_hub(scope, request, stemmer, model),
            "read": reading.read,
            "why": reading.why,
            "core": reading.core,
        }

    async def answer(self, token: str, question: str, request: Request) -> Result:
        """One of `REQUESTS`, answered from the token's repositories."""

        def work(database: Database) -> Result:
            with one_view(database):
                schema.require_current(database)
                result, notices = self._answerers[question](Scope(database, token), request)
            return result.replace(warnings=list(map(str, notices)))

        return await self.run(work)

    async def run(self, work: Callable[[Database], _Answer]) -> _Answer:
        """Do some reading on one of the threads. Past a limit, it refuses and does not queue."""
        if self._waiting >= _MOST_WAITING:
            raise HoldfastError("REMOTE_UNAVAILABLE", "this hub server is overloaded", "try again in a few seconds.")
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(self._reconnecting, work))
        finally:
            self._waiting -= 1

    def _reconnecting(self, work: Callable[[Database], _Answer]) -> _Answer:
        held: Database | None = getattr(self._own, "database", None)
        if held is not None and not held.closed:
            try:
                with translated():
                    return work(held)
            except HoldfastError:
                if not held.closed:
                    raise
        self._own.database = database = connect(self._address)
        with translated():
            database.execute(_SESSION)
            return work(database)
