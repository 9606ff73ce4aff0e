"""Bring repositories up to date. Indexers share the work through advisory locks, which end with their connections."""

import json
import os
from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, NamedTuple

from holdfast.git.fetching import remote_head
from holdfast.hub.checkouts import Clones
from holdfast.hub.contents import RECIPE, contents_of
from holdfast.hub.database import Database, translated
from holdfast.hub.publishing import publish, stage, stored_keys
from holdfast.hub.schema import LOCKS
from holdfast.model.errors import as_holdfast_error
from holdfast.workspace import Progress

if TYPE_CHECKING:
    from holdfast.index.embedder import Embedder

_MANY_FILES = 200
# Longer than a fetch and a reading take. An indexer that hangs then loses its connection, and so its lock.
_IDLE_LIMIT = "SET idle_session_timeout = '2h'; SET idle_in_transaction_session_timeout = '10min'"


class Outcome(NamedTuple):
    """What one run did for a repository."""

    state: Literal["updated", "unchanged", "done elsewhere", "failed"]
    new_files: int = 0
    new_vectors: int = 0


class Indexer:
    """One run of `hub index`."""

    def __init__(
        self, database: Database, clones: Clones, model: "Embedder | None", max_mib: int, progress: Progress
    ) -> None:
        self._database, self._clones, self._model = database, clones, model
        self._max_mib, self._progress = max_mib, progress
        database.execute(_IDLE_LIMIT)
        [(self._started,)] = database.execute("SELECT now()")

    def run(self, only: Collection[int] | None) -> dict[int, Outcome]:
        """Update these repositories, or all, and return when each has been tried by this indexer or another."""
        database, cloned = self._database, self._clones.present()
        known = [
            number for (number,) in database.execute("SELECT id FROM repositories ORDER BY claimed NULLS FIRST, id")
        ]
        self._clones.delete(cloned - set(known))
        wanted, outcomes = [number for number in known if only is None or number in only], dict[int, Outcome]()
        # First those that no other indexer has. Then it waits for the rest, and takes over any whose indexer dies.
        for lock in ("SELECT pg_try_advisory_lock(%s, %s)", "SELECT true FROM pg_advisory_lock(%s, %s)"):
            for repository in wanted:
                if repository not in outcomes and database.execute(lock, [LOCKS, repository]).fetchall()[0][0]:
                    outcomes[repository] = self._attempt(repository)
                    database.execute("SELECT pg_advisory_unlock(%s, %s)", [LOCKS, repository])
                    self._progress("Indexing", len(outcomes), len(wanted))
        if sum(outcome.new_files for outcome in outcomes.values()) >= _MANY_FILES:  # Autovacuum may be minutes away.
            database.execute("ANALYZE (SKIP_LOCKED) repositories, documents, chunks, passages, term_counts")
        return outcomes

    def _attempt(self, repository: int) -> Outcome:
        """One repository's failure is noted on it, and stops no other."""
        database = self._database
        [(began,)] = database.execute("SELECT now()")
        # So that a repository which kills its indexer comes last in the next run.
        database.execute("UPDATE repositories SET claimed = now() WHERE id = %s", [repository])
        try:
            with translated():
                outcome, failure = self._update(repository), None
        except Exception as error:
            cause = as_holdfast_error(error)
            if database.broken or (cause.code == "INTERNAL_ERROR" and os.environ.get("HOLDFAST_DEBUG")):
                raise
            outcome, failure = Outcome("failed"), json.dumps(cause.to_json())
        if outcome.state != "done elsewhere":
            note = "UPDATE repositories SET checked = %s, error = %s WHERE id = %s"
            database.execute(note, [began, failure, repository])
        return outcome

    def _update(self, repository: int) -> Outcome:
        database = self._database
        # Another indexer's work counts only if it began after this run did. Otherwise it may have missed a push.
        row = database.execute(
            """SELECT url, commit, recipe = %s AND (embedded OR %s)
                AND documents = (SELECT count(*) FROM documents WHERE repository = repositories.id),
                error IS NULL AND checked >= %s
            FROM repositories WHERE id = %s""",
            [RECIPE, self._model is None, self._started, repository],
        ).fetchone()
        if row is None or (row[2] and row[3]):
            return Outcome("done elsewhere")
        url, commit, is_complete, _ = row
        if is_complete and remote_head(url) == commit:
            return Outcome("unchanged")
        with self._clones.checked_out(repository, url, self._max_mib) as checkout:
            if is_complete and checkout.commit == commit:
                return Outcome("unchanged")
            contents, fault = contents_of(checkout, stored_keys(database, repository)), checkout.fault()
        embedded = stage(database, repository, contents, self._model, self._progress)
        publish(database, repository, contents, is_whole=fault is None)
        if fault:  # Published all the same: the commit may also have made a record human-only.
            raise fault
        return Outcome("updated", len(contents.new), embedded)
