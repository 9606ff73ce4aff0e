"""Remove from the index what no current commit needs, and forgotten records."""

from collections.abc import Iterable, Sequence

from holdfast.index import contents
from holdfast.index import corpus as corpora
from holdfast.index.database import Index, compact, select_in, transaction

_SPARE_CHUNKS = 20_000


def trim(index: Index, live_chunks: int) -> None:
    """Once old versions far outnumber the current ones, drop their keywords, which every search has to step over.

    Passages and vectors stay, so going back to such a commit still embeds nothing.
    """
    if index.execute("SELECT count(*) FROM chunks").fetchone()[0] > 3 * live_chunks + _SPARE_CHUNKS:
        with transaction(index):
            older = "id < (SELECT max(id) FROM corpora)"
            index.execute(f"DELETE FROM corpora WHERE {older} AND key NOT IN (SELECT corpus FROM worktrees)")
            contents.remove(index, _unused_documents(index))


def collect(index: Index, roots: Iterable[bytes], commits: Iterable[str], model: str | None) -> None:
    """Keep only what the worktrees at these roots and commits were last seen to hold, and one model's vectors."""
    with transaction(index):
        _keep_only(index, "worktrees", "root", set(roots))
        _keep_only(index, "snapshots", "commit_id", set(commits))
        index.execute("DELETE FROM corpora WHERE key NOT IN (SELECT corpus FROM worktrees)")
        contents.remove(index, _unused_documents(index))
        if model:
            index.execute("DELETE FROM vectors WHERE model != ?", [model])
        _drop_unused_passages(index)
    compact(index)


def purge(index: Index, records: Sequence[str], paths: Sequence[str]) -> None:
    """Remove every version of some records, so that no byte of the file or of its log still has the text."""
    with transaction(index):
        doomed = {row[0] for row in select_in(index, "SELECT id FROM documents WHERE record IN", records)}
        doomed.update(row[0] for row in select_in(index, "SELECT id FROM documents WHERE path IN", paths))
        index.execute("DELETE FROM corpora")
        contents.remove(index, sorted(doomed))
        # All of them, because a trimmed version no longer says which passages were its own.
        _drop_unused_passages(index)
    compact(index)


def _unused_documents(index: Index) -> list[int]:
    used: set[int] = set()
    for (key,) in index.execute("SELECT key FROM corpora").fetchall():
        if corpus := corpora.load(index, key):
            used.update(corpus.documents)
    return [document for (document,) in index.execute("SELECT id FROM documents") if document not in used]


def _keep_only(index: Index, table: str, column: str, kept: set[bytes] | set[str]) -> None:
    others = [row for row in index.execute(f"SELECT {column} FROM {table}") if row[0] not in kept]
    index.executemany(f"DELETE FROM {table} WHERE {column} = ?", others)


def _drop_unused_passages(index: Index) -> None:
    index.execute("DELETE FROM passages WHERE id NOT IN (SELECT passage FROM chunks)")
    index.execute("DELETE FROM vectors WHERE passage NOT IN (SELECT id FROM passages)")
    index.execute("DELETE FROM token_vectors WHERE id NOT IN (SELECT id FROM vectors)")
