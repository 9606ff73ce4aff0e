"""The repositories that one reader may see. Every query of a request is limited to them, and to nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from holdfast.hub.database import Database
from holdfast.hub.repositories import names_in
from holdfast.index.snapshot import Totals
from holdfast.model.errors import HoldfastError, Notice, did_you_mean
from holdfast.model.text import masked_line

_NAMED = 20


class Served(NamedTuple):
    """A repository and its snapshot. `is_behind` is when its last update failed."""

    id: int
    name: str
    place: str
    commit: str
    embedded: bool
    is_behind: bool
    totals: Totals

    def notices(self) -> list[Notice]:
        """The warnings for an answer from it."""
        text = (
            f"the hub could not update {self.name}, so its answers, from {self.commit[:7]}, may be outdated or partial"
        )
        return [Notice("SNAPSHOT_OUTDATED", text)] if self.is_behind else []


class Scope:
    """A token's repositories, or with no token all of them. One that is not among them does not exist here."""

    def __init__(self, database: Database, token: str | None) -> None:
        self.database = database
        granted = "id IN (SELECT repository FROM grants JOIN tokens ON id = token WHERE id = %s AND revoked IS NULL)"
        rows = database.execute(
            f"""SELECT id, name, place, commit, embedded, error IS NOT NULL, documents, chunks, words, name_words
            FROM repositories WHERE %s OR {granted} ORDER BY name""",
            [token is None, token],
        ).fetchall()
        self.served = {row[1]: Served._make([*row[:6], Totals(*row[6:])]) for row in rows if row[3]}
        self._names = [row[1] for row in rows]
        self._waiting = [row[1] for row in rows if not row[3]]

    def some(self, names: Sequence[str]) -> list[Served]:
        """These repositories, or with no names all that are indexed."""
        names = names_in(names) or ([] if self.served else self._waiting)
        return [self._named(name) for name in names] or list(self.served.values())

    def one(self, name: str | None) -> Served:
        """This repository, or with no name the only one."""
        if not name and len(self._names) != 1:
            raise HoldfastError("INVALID_INPUT", "repository is missing", self._choices())
        return self._named(name.lower() if name else self._names[0])

    def gaps(self, names: Sequence[str]) -> list[Notice]:
        """The warning for an empty answer, if some of these repositories, or of all, might have had one."""
        behind = [each.name for each in self.some(names) if each.is_behind] + ([] if names else self._waiting)
        text = f"the hub could not update {_listed(sorted(behind))}, so an answer may be missing"
        return [Notice("SNAPSHOT_OUTDATED", text)] if behind else []

    def _named(self, name: str) -> Served:
        if name in self._waiting:
            hint = "the hub's operator can see why with `holdfast hub status`."
            raise HoldfastError("SNAPSHOT_MISSING", f"{name} has not been indexed yet", hint)
        if name not in self.served:
            hint = did_you_mean(name, self.served) + self._choices()
            raise HoldfastError("NOT_FOUND", f'there is no repository "{masked_line(name, 100)}"', hint)
        return self.served[name]

    def _choices(self) -> str:
        return f"name one of {_listed(self._names)}." if self._names else "ask for a token with a repository."


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
