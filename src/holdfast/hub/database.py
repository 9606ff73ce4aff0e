"""Connections to the hub's PostgreSQL, and its failures as Holdfast's errors."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

from holdfast.model.errors import HoldfastError
from holdfast.model.text import one_line

if TYPE_CHECKING:
    import psycopg

Database: TypeAlias = "psycopg.Connection[tuple[Any, ...]]"

ADDRESS_VARIABLE = "HOLDFAST_HUB_DB"
_EXAMPLE = "postgresql://USER@HOST/DATABASE"
_CLIENT = {"connect_timeout": 5, "keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 40_000}
# The server notices within a minute that a client's machine has gone, and releases its locks.
# Compiling a query, or starting workers for it, takes longer than any of ours does.
_SESSION = """
SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 6;
SET jit = off; SET max_parallel_workers_per_gather = 0;
SELECT set_config('search_path', 'holdfast, ' || coalesce(
    (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'), 'public'), false)
"""


def address_of(given: str | None) -> str:
    """The database's address, from `--db` or else the environment."""
    if address := given or os.environ.get(ADDRESS_VARIABLE):
        return address
    raise HoldfastError("INVALID_INPUT", "db is missing", f"give --db {_EXAMPLE}, or set {ADDRESS_VARIABLE}.")


def connect(address: str) -> Database:
    """A connection that commits each statement, unless it is in a `transaction()`."""
    try:
        import psycopg
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        hint = "install the extra: in a clone of Holdfast, `uv tool install '.[hub]'` or `pip install '.[hub]'`."
        raise HoldfastError("DATABASE_UNAVAILABLE", "the PostgreSQL driver is not installed", hint) from None
    # The driver's own message would quote the address, or take a part of its password for the host or the port.
    hint = f"give one like {_EXAMPLE}, with any @ or / in a password percent-encoded."
    malformed = HoldfastError("INVALID_INPUT", "db is not the address of a PostgreSQL database", hint)
    try:
        given: dict[str, Any] = conninfo_to_dict(address)
    except (psycopg.ProgrammingError, UnicodeError):
        raise malformed from None
    if re.search("(?<=[^,])@", given.get("host", "")) or not re.fullmatch(r"[\d,]*", given.get("port", "")):
        raise malformed
    with translated():
        # No statement is prepared, because the best plan depends on the words and on the token's repositories.
        options: dict[str, Any] = _CLIENT | {"application_name": "holdfast hub"} | given | {"client_encoding": "utf8"}
        database = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        database.execute(_SESSION)
    return database


@contextmanager
def connected(address: str) -> Iterator[Database]:
    """A connection for one command."""
    with closing(connect(address)) as database, translated():
        yield database


@contextmanager
def translated() -> Iterator[None]:
    """Raise the driver's errors as `DATABASE_UNAVAILABLE`."""
    import psycopg

    try:
        yield
    except psycopg.Error as error:
        said = one_line(error.diag.message_primary or str(error).partition("\n")[0], 300)
        hint = "check the address, that PostgreSQL is running, and the role's rights, then try again. Nothing is lost."
        if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
            hint = "give the primary's address. A read replica serves only `hub serve`, `hub query` and `hub status`."
        raise HoldfastError("DATABASE_UNAVAILABLE", f"the hub's database failed: {said}", hint) from None


@contextmanager
def reading(database: Database) -> Iterator[None]:
    """One unchanging view of the hub, so that no answer mixes two snapshots of a repository."""
    with database.transaction():
        database.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def copy_rows(database: Database, table: str, rows: Iterable[tuple[Any, ...]]) -> None:
    """Insert many rows into `table (columns)`. PostgreSQL's text cannot hold a NUL, so those are replaced."""
    with database.cursor().copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row([value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in row])
