"""What one file defines, whatever its language: named symbols, each a run of tokens."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from functools import cached_property

from holdfast.anchors.fingerprint import VERSION

Key = tuple[str, ...]
Span = tuple[int, int]


class Symbol(ABC):
    """Everything that a file defines under one name: overloads, a getter and its setter, both arms of an `if`."""

    def __init__(self, parts: Key) -> None:
        self.parts = parts

    @property
    def name(self) -> str:
        """The full name, as a target spells it."""
        return ".".join(self.parts)

    @property
    @abstractmethod
    def spans(self) -> list[Span]:
        """The first and last line of each definition."""

    @property
    @abstractmethod
    def tokens(self) -> list[bytes]:
        """The code with no layout, comments or docstrings, in one spelling."""

    @property
    @abstractmethod
    def head(self) -> list[bytes]:
        """The tokens before the body: decorators and signature."""

    @property
    @abstractmethod
    def text(self) -> bytes:
        """The whole lines that hold the symbol, as they are written."""

    @property
    def body(self) -> list[bytes]:
        """The tokens that tell this symbol from others of its shape."""
        return self.tokens[len(self.head) :]

    @property
    def context(self) -> bytes:
        """What stands outside the symbol's lines and is among its tokens."""
        return b""

    def overloads(self) -> "list[Symbol]":
        """Each of its definitions as a symbol of its own."""
        return [self]

    def may_hold(self, word: bytes) -> bool:
        """False only when the word is plainly not among the tokens."""
        return True

    @property
    def shown(self) -> bytes:
        """The symbol for a person to read."""
        return self.text


class Outline(ABC):
    """A parsed file. `broken` means that the parser met an error, so that symbols may be missing."""

    broken = False
    version = VERSION
    """The version of fingerprints whose rules the tokens follow."""
    is_code = False

    def __init__(self, source: bytes) -> None:
        self.source = source
        self._holding: dict[bytes, list[tuple[Key, Symbol]]] = {}

    @abstractmethod
    def key(self, name: str) -> Key:
        """A name in the form in which two spellings of it are equal."""

    @abstractmethod
    def read_symbols(self) -> Iterable[tuple[Key, Symbol]]:
        """Each symbol with its key, in the order of the file."""

    @property
    @abstractmethod
    def tokens(self) -> list[bytes]:
        """The whole file with no layout, comments or docstrings."""

    @property
    def shown(self) -> bytes:
        """The file for a person to read."""
        return self.source

    def reading(self, rows: Collection[int]) -> tuple[dict[int, tuple[int, list[str]]], frozenset[str]] | None:
        """For code, the depth and tokens of some rows, less annotations, and the variables that they bind."""
        return None

    @cached_property
    def symbols(self) -> dict[Key, Symbol]:
        """The symbols by key."""
        return dict(self.read_symbols())

    def named(self, name: str, *, abbreviated: bool) -> list[Symbol]:
        """The symbol with this full name; else, for an abbreviated name, those whose name ends with it."""
        key = self.key(name)
        if exact := self.symbols.get(key):
            return [exact]
        if not abbreviated or not key:
            return []
        return [symbol for full, symbol in self.symbols.items() if full[-len(key) :] == key]

    def holding(self, word: bytes) -> list[tuple[Key, Symbol]]:
        """The symbols that may contain a word, found without computing their tokens."""
        if word not in self._holding:
            self._holding[word] = [(key, symbol) for key, symbol in self.symbols.items() if symbol.may_hold(word)]
        return self._holding[word]

    def shortest_name(self, symbol: Symbol, least: int) -> str:
        """The shortest name of at least `least` parts that means this symbol and no other."""
        for count in range(least, len(symbol.parts)):
            name = ".".join(symbol.parts[-count:])
            if self.named(name, abbreviated=True) == [symbol]:
                return name
        return symbol.name
