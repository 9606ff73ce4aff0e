"""The repositories that a hub indexes: registering, listing and removing them."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from holdfast.git.remotes import absolute, address_digest, local_folder
from holdfast.hub.database import Database
from holdfast.hub.schema import LOCKS
from holdfast.model.attachments import check_url
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import counted, masked_line
from holdfast.model.times import timestamp

NAME = r"[a-z0-9][a-z0-9._/-]{0,99}"


class HubRepository(Shape):
    """A repository, as the hub's operator sees it."""

    name: str
    url: str
    commit: Annotated[str | None, Doc("The commit that is served, once one has been indexed.")]
    documents: int
    chunks: int
    embedded: Annotated[bool, Doc("Whether every passage has a vector.")]
    indexed: Annotated[str | None, Doc("When that commit was indexed.")]
    checked: Annotated[str | None, Doc("When an indexer last tried the repository.")]
    problems: Annotated[list[str], Doc("The warnings from indexing that commit.")]
    error: Annotated[dict[str, str] | None, Doc("Why the last attempt failed.")] = None
    indexing: Annotated[bool, Doc("Whether an indexer has it now.")] = False

    def line(self, *notes: str) -> str:
        """The repository as one item of a list."""
        sizes = f"{counted(self.documents, 'file')}, {counted(self.chunks, 'passage')}"
        served = f"at {self.commit[:8]}, {sizes}" if self.commit else "not indexed"
        said = [*notes, served, *["keywords only"] * bool(self.commit and not self.embedded)]
        lines = [f"- `{self.name}` {self.url} ({', '.join(said + ['being indexed'] * self.indexing)})"]
        lines += ["{code}: {message}; {hint}".format(**self.error)] if self.error else []
        return "\n  - ".join([*lines, *self.problems])


def sources_in(words: Sequence[str], folder: Path) -> dict[str, str | None]:
    """The address of each `NAME=GIT_URL`, by name. A name alone has none."""
    sources: dict[str, str | None] = {}
    for word in words:
        name, has_url, url = word.partition("=")
        if not re.fullmatch(NAME, name := name.lower()) or (has_url and not url):
            hint = "a name has letters, digits and . _ / -, as in payments=https://host/team/payments.git."
            raise HoldfastError("INVALID_INPUT", f'"{masked_line(word, 100)}" is not NAME=GIT_URL', hint)
        address = absolute(url, folder) if url else None
        if address and (local_folder(address) is None or address.startswith("file://")):
            check_url(address)
        if sources.setdefault(name, address) != address:
            raise HoldfastError("INVALID_INPUT", f"{name} is given two addresses", "name each repository once.")
    return sources


def names_in(words: Sequence[str]) -> list[str]:
    """The names in some words, each of which may list several with commas."""
    return list(dict.fromkeys(name for word in words for name in word.lower().replace(",", " ").split()))


def register(database: Database, sources: Mapping[str, str], *, may_move: bool) -> None:
    """Add repositories. `may_move` lets a known one get a new address, which its tokens then read."""
    for name, url in database.execute("SELECT name, url FROM repositories WHERE name = ANY(%s)", [list(sources)]):
        if url != sources[name] and not may_move:
            hint = "ask a person to run `holdfast hub index`, or choose another name."
            raise HoldfastError("NOT_PERMITTED", f"only a person may change the address of {name}", hint)
    upsert = """INSERT INTO repositories (name, url, place) VALUES (%s, %s, %s) ON CONFLICT (name)
        DO UPDATE SET url = excluded.url, place = excluded.place, checked = NULL
        WHERE repositories.url <> excluded.url"""
    with database.transaction():
        rows = [(name, url, address_digest(url)) for name, url in sorted(sources.items())]
        database.cursor().executemany(upsert, rows)


def ids_of(database: Database, names: Collection[str]) -> dict[str, int]:
    """The id of each of these repositories."""
    known: dict[str, int] = dict(database.execute("SELECT name, id FROM repositories").fetchall())
    for name in names:
        if name.lower() not in known:
            hint = (
                did_you_mean(name, known) + "`holdfast hub status` lists them, and `hub index NAME=GIT_URL` adds one."
            )
            raise HoldfastError("NOT_FOUND", f'the hub has no repository "{masked_line(name, 100)}"', hint)
    return {name.lower(): known[name.lower()] for name in names}


def listed(database: Database) -> dict[int, HubRepository]:
    """Every repository, by id, in the order of their names."""
    rows = database.execute(
        """SELECT id, name, url, commit, documents, chunks, embedded, indexed, checked, problems, error, id IN (
            SELECT objid::bigint FROM pg_locks JOIN pg_database ON pg_database.oid = database
            WHERE locktype = 'advisory' AND classid = %s AND granted AND datname = current_database())
        FROM repositories ORDER BY name""",
        [LOCKS],
    )
    return {
        row[0]: HubRepository(*row[1:7], *(time and timestamp(time.timestamp()) for time in row[7:9]), *row[9:])
        for row in rows
    }


def remove(database: Database, ids: Collection[int]) -> None:
    """Delete repositories, with their text and vectors, and take them off every token. It waits for their indexers."""
    with database.transaction():
        for repository in sorted(ids):
            database.execute("SELECT pg_advisory_xact_lock(%s, %s)", [LOCKS, repository])
        database.execute("DELETE FROM repositories WHERE id = ANY(%s)", [list(ids)])
