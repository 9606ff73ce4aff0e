"""The outline of a file that has a grammar. A symbol's tokens are computed only on demand."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain

from tree_sitter import Node

from holdfast.anchors import directives
from holdfast.anchors.languages.grammar import Definition, Grammar
from holdfast.anchors.languages.spelling import COMMENTS
from holdfast.anchors.outline import Key, Outline, Span, Symbol

_DEEPEST_NAME = 32

Placed = tuple[Node, directives.Directive]
"""A directive, after the comment that holds it."""


class SyntaxSymbol(Symbol):
    """The definitions of one name in a syntax tree."""

    def __init__(
        self,
        parts: Key,
        grammar: Grammar,
        source: bytes,
        definitions: list[Definition],
        version: int,
        placed: list[Placed],
    ) -> None:
        super().__init__(parts)
        self._grammar = grammar
        self._source = source
        self._version = version
        self._placed = placed
        self._nodes = [definitions[0].node] if len(definitions) == 1 else _foremost(definitions)

    @cached_property
    def _ranges(self) -> list[tuple[int, int]]:
        extents = map(self._grammar.extent, self._nodes)
        return sorted([(self._start(extent[0]), extent[-1].end_byte) for extent in extents])

    def _start(self, node: Node) -> int:
        """Where a definition begins, with the directives in the comments above it."""
        above = _comments_above(node) if self._placed else []
        return next((comment.start_byte for comment, _ in self._placed if comment in above), node.start_byte)

    def overloads(self) -> list[Symbol]:
        single = ([Definition(b"", "function", node)] for node in self._nodes)
        return [
            SyntaxSymbol(self.parts, self._grammar, self._source, one, self._version, self._placed) for one in single
        ]

    def holds(self, place: int) -> bool:
        """Whether a byte of the file is part of this symbol."""
        return any(start <= place < end for start, end in self._ranges)

    @property
    def context(self) -> bytes:
        return b"" if self._version == 1 else self._grammar.context(self._nodes[0])

    @property
    def spans(self) -> list[Span]:
        count = self._source.count
        return [(count(b"\n", 0, start) + 1, count(b"\n", 0, end - 1) + 1) for start, end in self._ranges]

    @cached_property
    def tokens(self) -> list[bytes]:
        # Directives come last, because a formatter may move a comment past the punctuation beside it.
        items = [item for node in self._nodes for item in self._grammar.items(node)]
        tokens = self._grammar.spell([*items, self.context], self._source, version=self._version)
        return tokens + [line for _, found in self._placed if self.holds(found.start) for line in found.lines]

    def may_hold(self, word: bytes) -> bool:
        return self._source.find(word, self._ranges[0][0], self._ranges[-1][1]) >= 0

    @cached_property
    def head(self) -> list[bytes]:
        first = self._nodes[0]
        body = self._grammar.body(first)
        if body is None:
            return []
        return self._grammar.spell(self._grammar.items(first), self._source, body.start_byte, version=self._version)

    @property
    def text(self) -> bytes:
        return self._lines(self._ranges[0][0], self._ranges[-1][1])

    @property
    def shown(self) -> bytes:
        return b"\n\n".join(self._lines(start, end) for start, end in self._ranges)

    def _lines(self, start: int, end: int) -> bytes:
        stop = self._source.find(b"\n", end - 1)
        return self._source[self._source.rfind(b"\n", 0, start) + 1 : stop if stop >= 0 else None]


def _comments_above(node: Node) -> list[Node]:
    """The comments just before a node, or before the declaration that it opens on the same line."""
    while not node.prev_named_sibling and node.parent and node.parent.start_point.row == node.start_point.row:
        node = node.parent
    found = []
    before = node.prev_named_sibling
    while before is not None and before.type in COMMENTS:
        found.append(before)
        before = before.prev_named_sibling
    if found and before is not None and before.end_point.row == found[-1].start_point.row:
        found.pop()
    return found


def _foremost(definitions: list[Definition]) -> list[Node]:
    proper = [found.node for found in definitions if found.kind in ("function", "type")]
    defined = [found.node for found in definitions if found.kind != "prototype"]
    return proper or defined or [found.node for found in definitions]


class SyntaxOutline(Outline):
    """A file as a grammar reads it. `mended` is the source at the same length, changed to help the parser."""

    is_code = True

    def __init__(self, grammar: Grammar, source: bytes, mended: bytes | None = None) -> None:
        super().__init__(source)
        self._grammar = grammar
        self._root = grammar.parse(mended or source)
        self.broken = self._root.has_error

    def key(self, name: str) -> Key:
        return self._grammar.parts(name)

    @cached_property
    def tokens(self) -> list[bytes]:
        grammar, parts = self._grammar, self._root.children
        spell = partial(grammar.spell, source=self.source, version=self.version)
        imports = [sorted(spell([part])) for part in parts if part.type == grammar.imports]
        rest = spell([part for part in parts if part.type != grammar.imports] if imports else [self._root])
        return [*chain.from_iterable(sorted(imports)), *rest, *self._directive_tokens()]

    def _directive_tokens(self) -> Iterator[bytes]:
        """Each directive, with the name of the symbol that it belongs to."""
        for _, found in self._directives:
            yield from found.lines
            for symbol in () if found.is_of_file else self.symbols.values():
                if isinstance(symbol, SyntaxSymbol) and symbol.holds(found.start):
                    yield symbol.name.encode("utf-8", "replace")

    @cached_property
    def _directives(self) -> list[Placed]:
        found = directives.find(self._grammar.name, self.source) if self.version > 1 else []
        nodes = (self._root.named_descendant_for_byte_range(each.start, each.start + 1) for each in found)
        return [(node, each) for node, each in zip(nodes, found, strict=True) if node and node.type in COMMENTS]

    def reading(self, rows: Collection[int]) -> tuple[dict[int, tuple[int, list[str]]], frozenset[str]]:
        from holdfast.anchors.languages.behaviour import read_rows

        by_row, variables = read_rows(self._root, self._grammar, self.source, rows)
        for comment, found in self._directives:
            if (row := comment.start_point.row) in rows:
                by_row.setdefault(row, (0, []))[1].extend(line.decode("utf-8", "replace") for line in found.lines)
        return by_row, variables

    def read_symbols(self) -> Iterable[tuple[Key, Symbol]]:
        by_name: dict[Key, list[Definition]] = {}
        for parts, definition in self._definitions():
            by_name.setdefault(parts, []).append(definition)
        placed = self._directives if directives.applies_to_code(self._grammar.name) else []
        of_code = [(comment, each) for comment, each in placed if not each.is_of_file]
        for parts, found in by_name.items():
            yield parts, SyntaxSymbol(parts, self._grammar, self.source, found, self.version, of_code)

    def _definitions(self) -> Iterator[tuple[Key, Definition]]:
        """Every definition with its full name. `local` is true inside a function or a value."""
        definers, barren = self._grammar.definers_by_id, self._grammar.barren_ids
        members = self._grammar.anonymous_body
        stack: list[tuple[Node, Key, bool]] = [(self._root, (), False)]
        while stack:
            node, scope, local = stack.pop()
            definer = definers.get(node.kind_id)
            if found := definer(node) if definer else None:
                first, outer = found[0], scope
                scope = self._full_name(outer, first)
                for definition in found:
                    if definition.name and not (local and definition.kind in ("value", "prototype")):
                        yield scope if definition is first else self._full_name(outer, definition), definition
                node = first.inside or node.child_by_field_name("body") or node
                local = first.kind != "type" and (local or first.kind != "table")
                if len(scope) >= _DEEPEST_NAME or (local and not self._may_define(node)):
                    continue
            for child in reversed(node.named_children):
                if child.kind_id in barren or not child.named_child_count:
                    continue
                if not local or self._may_define(child) or (self.version > 1 and members in (node.type, child.type)):
                    stack.append((child, scope, local))

    def _full_name(self, scope: Key, definition: Definition) -> Key:
        return scope + self._grammar.parts(definition.name.decode("utf-8", "replace")) if definition.name else scope

    def _may_define(self, node: Node) -> bool:
        places = self._nested_places
        index = bisect_left(places, node.start_byte)
        return index < len(places) and places[index] < node.end_byte

    @cached_property
    def _nested_places(self) -> list[int]:
        return [match.start() for match in self._grammar.nested.finditer(self.source)]
