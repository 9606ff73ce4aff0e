"""The outline of a file whose definitions are found among its tokens, with no grammar."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from holdfast.anchors.lines import Lines
from holdfast.anchors.outline import Key, Outline, Span, Symbol


class Run(NamedTuple):
    """A definition: its name, and the indexes of its first token, its body, and the token after it."""

    parts: Key
    start: int
    body: int
    end: int


class ScannedSymbol(Symbol):
    """The runs of tokens that define one name."""

    def __init__(self, runs: list[Run], lines: Lines, written: list[bytes]) -> None:
        super().__init__(runs[0].parts)
        self._runs = runs
        self._lines = lines
        self._written = written

    def overloads(self) -> list[Symbol]:
        return [ScannedSymbol([run], self._lines, self._written) for run in self._runs]

    @property
    def spans(self) -> list[Span]:
        return [(self._lines.number_of(run.start), self._lines.number_of(run.end - 1)) for run in self._runs]

    @cached_property
    def tokens(self) -> list[bytes]:
        return [token for run in self._runs for token in self._lines.tokens[run.start : run.end]]

    @property
    def head(self) -> list[bytes]:
        return self._lines.tokens[self._runs[0].start : self._runs[0].body]

    @property
    def text(self) -> bytes:
        return b"\n\n".join(b"\n".join(self._written[first - 1 : last]) for first, last in self.spans)


class ScannedOutline(Outline):
    """Subclasses say where the definitions are."""

    is_code = True

    def __init__(self, source: bytes, extension: str) -> None:
        super().__init__(source)
        self.lines = Lines(f"file.{extension}", source, comments=False)

    @abstractmethod
    def definitions(self) -> Iterable[Run]:
        """Every definition."""

    def key(self, name: str) -> Key:
        return (name,)

    @property
    def tokens(self) -> list[bytes]:
        return self.lines.tokens

    def read_symbols(self) -> Iterable[tuple[Key, Symbol]]:
        by_name: dict[Key, list[Run]] = {}
        for run in sorted(self.definitions(), key=lambda run: run.start):
            by_name.setdefault(self.key(".".join(run.parts)), []).append(run)
        written = self.source.split(b"\n")
        return [(key, ScannedSymbol(runs, self.lines, written)) for key, runs in by_name.items() if key]


def name_of(token: bytes) -> str:
    """A word, or the text of a string."""
    return token.lstrip(b"\"'").decode("utf-8", "replace")
