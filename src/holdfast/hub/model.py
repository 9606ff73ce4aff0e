"""The hub's one embedding model. The first indexer that has a model chooses it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from holdfast.hub.database import Database
from holdfast.model.errors import HoldfastError
from holdfast.model.hits import Mode
from holdfast.search.embeddings import embedder, no_model
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.index.embedder import Embedder

VECTOR_INDEX = "CREATE INDEX nearest_passages ON passages USING hnsw (vector halfvec_ip_ops)"


def load_model(workspace: Workspace, mode: Mode) -> "Embedder | None":
    """The model that this machine's settings name, fetched if need be. With `auto`, a failure is a warning."""
    try:
        return None if mode == "keyword" else embedder(workspace, fetch=True)
    except HoldfastError as error:
        if mode == "hybrid":
            raise
        workspace.warn_of([no_model(error)])
        return None


def adopt(database: Database, model: "Embedder", name: str) -> None:
    """Make a model the hub's, if that has none. Refuse any other than the hub's."""
    with database.transaction():
        if database.execute(
            "UPDATE hub SET model = %s, model_key = %s WHERE model IS NULL", [name, model.key]
        ).rowcount:
            database.execute(f"ALTER TABLE passages ALTER vector TYPE halfvec({len(model.query('size').vector)})")
            database.execute("ALTER TABLE passages ALTER vector SET STORAGE MAIN")
            database.execute(VECTOR_INDEX)
    if error := mismatch(database, model):
        raise error


def mismatch(database: Database, model: "Embedder") -> HoldfastError | None:
    """The error for a model whose vectors cannot be compared with the hub's."""
    [(name, key)] = database.execute("SELECT model, model_key FROM hub")
    if key in (None, model.key):
        return None
    hint = "give this machine's search.model the same files. To change the model, index into a new database."
    return HoldfastError("MODEL_UNAVAILABLE", f"the hub's vectors are from {name}, and this model is not that", hint)


def vector_text(numbers: Sequence[float]) -> str:
    """A vector as pgvector reads it."""
    return f"[{','.join([f'{number:.5g}' for number in numbers])}]"
