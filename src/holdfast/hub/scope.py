"""The repositories that one reader may see. Every query of a request is limited to them, and to nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from holdfast.hub.database import Database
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
        text = f"the hub could not update {self.name}, so its answers are from {self.commit[:7]} and may be outdated"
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
        self._waiting = [row[1] for row in rows if not row[3]]

    def some(self, names: Sequence[str]) -> list[Served]:
        """These repositories, or with no names all that are indexed."""
        if not self.served and self._waiting and not names:
            names = self._waiting
        return [self._named(name) for name in dict.fromkeys(map(str.lower, names))] or list(self.served.values())

    def one(self, name: str | None) -> Served:
        """This repository, or with no name the only one."""
        found = self.some([name] if name else [])
        if len(found) != 1:
            raise HoldfastError("INVALID_INPUT", "repository is missing", self._choices())
        return found[0]

    def _named(self, name: str) -> Served:
        if name in self._waiting:
            hint = "the hub's operator can see why with `holdfast hub status`."
            raise HoldfastError("SNAPSHOT_MISSING", f"{name} has not been indexed yet", hint)
        if name not in self.served:
            hint = did_you_mean(name, self.served) + self._choices()
            raise HoldfastError("NOT_FOUND", f'there is no repository "{masked_line(name, 100)}"', hint)
        return self.served[name]

    def _choices(self) -> str:
        names = list(self.served)
        more = f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
        return f"name one of {', '.join(names[:_NAMED])}{more}." if names else "ask for a token with a repository."
