"""What a long-lived process keeps between calls. Each value is checked against its key on every use."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from holdfast.index.corpus import Corpus
    from holdfast.index.embedder import Embedder
    from holdfast.index.stemming import Stemmer
    from holdfast.index.vectors import Matrix

_Value = TypeVar("_Value")


class Latest(Generic[_Value]):
    """A cache of one value."""

    held: tuple[object, _Value] | None = None

    def get(self, key: object, make: Callable[[], _Value]) -> _Value:
        """The value that is held for this key, or else a new one, which replaces it."""
        held = self.held
        if held is None or held[0] != key:
            held = self.held = key, make()
        return held[1]


class Caches:
    """The corpus, its stems' counts, the model and its vectors. `embedding` is set while a thread makes vectors."""

    def __init__(self) -> None:
        self.corpus: Latest[Corpus | None] = Latest()
        self.postings: Latest[dict[tuple[str, str], dict[int, int]]] = Latest()
        self.embedder: Latest[Embedder] = Latest()
        self.matrix: Latest[Matrix] = Latest()
        self.embedding = False

    @cached_property
    def stemmer(self) -> "Stemmer":
        from holdfast.index.stemming import Stemmer

        return Stemmer()
