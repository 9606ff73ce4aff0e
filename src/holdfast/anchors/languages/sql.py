"""SQL: what statements create, alter or drop, a table's columns, and queries under a `-- name:` comment."""

import re
from collections.abc import Iterator
from functools import cached_property

from holdfast.anchors.languages.scanned import Run, ScannedOutline, name_of
from holdfast.anchors.outline import Key

_ROUTINES = frozenset(b"function procedure proc trigger package event".split())
_OBJECTS = _ROUTINES | frozenset(b"table view index type domain sequence policy rule schema extension role".split())
_BEFORE_THE_NAME = frozenset(b"if not exists only concurrently body".split())
_CONSTRAINTS = frozenset(b"primary foreign unique check key index fulltext spatial exclude like".split())
_NAMED_QUERY = re.compile(rb"#(?::name|name:) *(\w+)")
_DOLLAR_QUOTE = re.compile(rb"\$\w*\$")
_QUOTES = (b"`", b"[", b"]")


class SqlOutline(ScannedOutline):
    """Every statement about one name is part of it. Names match in any case and any quotes."""

    def key(self, name: str) -> Key:
        return tuple(part for part in re.split(r'[."`\[\]]+|::', name.casefold().removesuffix("()")) if part)

    def definitions(self) -> Iterator[Run]:
        words, start = self._words, 0
        while start < len(words):
            query = _NAMED_QUERY.match(self.tokens[start])
            if not query and (words[start].startswith(b"#") or words[start] == b";" or start in self._separators):
                start += 1
                continue
            kind = self._kind_at(start)
            end = self._end(start, is_routine=kind is not None and words[kind] in _ROUTINES)
            if query:
                yield Run((name_of(query[1]),), start, start + 1, end)
            elif kind is not None:
                parts, body = self._name(kind + 1, end)
                if parts and words[body - 1] != b"on":
                    yield Run(parts, start, body, end)
                if words[kind] == b"table" and words[body : body + 1] == [b"("]:
                    yield from self._columns(parts, body, end)
            start = end

    @cached_property
    def _words(self) -> list[bytes]:
        return [token.lower() for token in self.tokens]

    @cached_property
    def _separators(self) -> set[int]:
        """The tokens of lines that end a batch: SQL Server's `GO`, Oracle's `/` and MySQL's `DELIMITER`."""
        lines = map(range, self.lines.starts, self.lines.ends)
        ending = (
            line for line in lines if self._words[line[0]] in ((b"go", b"/") if len(line) == 1 else (b"delimiter",))
        )
        return {place for line in ending for place in line}

    def _kind_at(self, start: int) -> int | None:
        """The index of the word, such as `table`, that says what a statement defines."""
        words = self._words
        if words[start] not in (b"create", b"alter", b"drop"):
            return None
        stop = next((at for at in range(start, min(start + 24, len(words))) if words[at] in (b"(", b";")), start + 24)
        return next((at for at in range(start, min(stop, len(words))) if words[at] in _OBJECTS), None)

    def _name(self, place: int, end: int) -> tuple[Key, int]:
        """A name with its schema, and the index after it."""
        words, parts = self._words, []
        while place < end and words[place] in _BEFORE_THE_NAME:
            place += 1
        while place < end:
            quoted = words[place] in _QUOTES
            last = next((at for at in range(place + 1, end) if words[at] in _QUOTES), place) if quoted else place
            parts.append(" ".join(map(name_of, self.tokens[place + quoted : last + (not quoted)])))
            place = last + 1
            if words[place : place + 1] != [b"."]:
                break
            place += 1
        return tuple(parts), min(place, end)

    def _end(self, start: int, *, is_routine: bool) -> int:
        """The index after a statement. A routine has semicolons of its own, in quotes, in blocks or in its batch."""
        words, depth, quote, has_body = self._words, 0, b"", False
        for place in range(start + 1, len(words)):
            word, following = words[place], b"".join(words[place + 1 : place + 2])
            if place in self._separators and not quote:
                return place
            if is_routine and self._separators:
                if word == b"create" and (kind := self._kind_at(place)) and words[kind] in _ROUTINES:
                    return place
            elif _DOLLAR_QUOTE.fullmatch(word) and quote in (b"", word):
                quote, has_body = b"" if quote else word, True
            elif quote:
                continue
            elif not depth and (_NAMED_QUERY.match(word) or (word == b"create" and not is_routine)):
                return place
            elif word == b";" and depth <= 0:
                if not is_routine or has_body or words[start] != b"create" or following in (b"create", b"alter"):
                    return place + 1
            elif is_routine:
                has_body = has_body or word in (b"begin", b"execute", b"language")
                depth += word == b"begin" or (word == b"case" and words[place - 1] != b"end")
                depth -= word == b"end" and following not in (b"if", b"loop", b"while", b"repeat")
        return len(words)

    def _columns(self, table: Key, opener: int, end: int) -> Iterator[Run]:
        words, start, depth = self._words, opener + 1, 0
        for place in range(start, end):
            if not depth and words[place] in (b",", b")"):
                if place > start and words[start] not in _CONSTRAINTS:
                    name, body = self._name(start + (words[start] == b"constraint"), place)
                    yield Run((*table, *name), start, body, place)
                if words[place] == b")":
                    return
                start = place + 1
            depth += (words[place] == b"(") - (words[place] == b")")


def read(source: bytes, extension: str) -> SqlOutline:
    """The outline of a SQL file."""
    return SqlOutline(source, extension)
