"""Reading a tree-sitter grammar: which nodes define a name, and how each is normalised into tokens."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, PathFinder
from types import ModuleType
from typing import Literal, NamedTuple

from tree_sitter import Language, Node, Parser

from holdfast.anchors.fingerprint import VERSION
from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.spelling import Item, Rule

# The variables of a function are not symbols, but those of a type or a table are. A value, a table or a prototype
# stands for its name only when no function or type has it too.
Kind = Literal["function", "type", "value", "table", "prototype"]

_CLOSERS = frozenset({b")", b"]", b"}", b">", spelling.CLOSE, spelling.END})
_SEPARATOR = r"::|[.\\]|(?<=\w)#"
_DECORATION = r"^\(\*?(\w+)\)|\(\)$"
_NO_END = 1 << 62


class Definition(NamedTuple):
    """A name that a node defines. Its members are looked for in `inside`, or else in the node."""

    name: bytes
    kind: Kind
    node: Node
    inside: Node | None = None


Definer = Callable[[Node], list[Definition]]


def named(kind: Kind, field: str = "name") -> Definer:
    """The definer for nodes that hold their names in a field."""
    return lambda node: [
        Definition(spelling.text_of(name), kind, node) for name in node.children_by_field_name(field) if name.is_named
    ]


def each(kinds: str, value: Rule) -> dict[str, Rule]:
    """One rule for several kinds of node."""
    return dict.fromkeys(kinds.split(), value)


def all_named(kinds: str, kind: Kind) -> dict[str, Definer]:
    """One plain definer for several kinds of node."""
    return dict.fromkeys(kinds.split(), named(kind))


def with_leading(node: Node, kind: str) -> list[Node]:
    """A node after the siblings of one kind, such as attributes, that stand just before it."""
    nodes = [node]
    before = node.prev_named_sibling
    while before is not None and (before.type == kind or before.type in spelling.COMMENTS):
        if before.type == kind:
            nodes.insert(0, before)
        before = before.prev_named_sibling
    return nodes


def with_wrappers(node: Node, kinds: Iterable[str]) -> Node:
    """The outermost node of these kinds, such as a template, that wraps a node; else the node."""
    while (parent := node.parent) is not None and parent.type in kinds:
        node = parent
    return node


def _binding(package: str) -> ModuleType:
    """A grammar's compiled module. Its package imports `importlib.resources`, which a hook has no time for."""
    outer = PathFinder.find_spec(package)
    inner = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations)
    if inner is None or not isinstance(inner.loader, ExtensionFileLoader):
        return import_module(package)
    module = inner.loader.create_module(inner)
    inner.loader.exec_module(module)
    return module


class Grammar:
    """A language. Subclasses give the tables; `module` and `entry` name the wheel's function."""

    definers: Mapping[str, Definer]
    rules: Mapping[str, Rule]
    # The rules that `v1` fingerprints were taken without.
    rules_since_v2: Mapping[str, Rule] = {}
    # Matches in any function that defines something, so that the rest need not be walked.
    nested: re.Pattern[bytes]
    # The kind of node for the body of an anonymous class, which `nested` does not see into. Not walked in `v1`.
    anonymous_body = ""
    # Kinds of node that hold no definition.
    barren: frozenset[str] = frozenset()
    # The kind of node for an import, where formatters sort them and their order means nothing.
    imports = ""
    # Where a semicolon is optional it is dropped, and each kind of node with such an ending gets a mark instead.
    optional_semicolons = False
    statements: tuple[str, ...] = ()
    # Words that qualify a name without telling it from another.
    noise: frozenset[str] = frozenset()

    def __init__(self, module: str, entry: str = "language") -> None:
        self._module = module
        self._entry = entry
        self.name = module.removeprefix("tree_sitter_").replace("typescript", "javascript")

    @cached_property
    def language(self) -> Language:
        """The compiled grammar."""
        return Language(getattr(_binding(self._module), self._entry)())

    def parse(self, source: bytes) -> Node:
        """The root of a file's tree. A parser is cheap, and one that is shared would need a lock."""
        return Parser(self.language).parse(source).root_node

    def parts(self, name: str) -> tuple[str, ...]:
        """The parts of a qualified name, however the language or the user joins them."""
        if name.isidentifier():
            return (name,)
        owner, _, last = name.partition(".")
        if owner.isidentifier() and last.isidentifier() and owner not in self.noise:
            return owner, last
        *owners, last = [part for part in re.split(_SEPARATOR, re.sub(_DECORATION, r"\1", name)) if part] or [name]
        return (*(owner for owner in owners if owner not in self.noise), last)

    def extent(self, node: Node) -> list[Node]:
        """All that belongs to a definition, with its decorators."""
        return [node]

    def context(self, node: Node) -> bytes:
        """A token outside a definition that changes its meaning. It does not count in `v1`."""
        return b""

    def items(self, node: Node) -> list[Item]:
        """The nodes and tokens that make up a definition's fingerprint."""
        return [*self.extent(node)]

    def body(self, node: Node) -> Node | None:
        """The node at which a definition's signature ends."""
        return node.child_by_field_name("body") or node.child_by_field_name("value")

    def spell(self, items: list[Item], source: bytes, until: int = _NO_END, *, version: int = VERSION) -> list[bytes]:
        """The tokens of these items, up to a byte. A loop, since generated code nests deeper than Python recurses."""
        rules = self._v1_rules_by_id if version == 1 else self._rules_by_id
        tokens: list[bytes] = []
        stack = items[::-1]
        while stack:
            item = stack.pop()
            if isinstance(item, bytes):
                token = item
            elif (start := item.start_byte) >= until:
                break
            elif rule := rules.get(item.kind_id):
                stack += rule(item)[::-1]
                continue
            elif item.child_count:
                stack += item.children[::-1]
                continue
            else:
                token = source[start : item.end_byte]
            if token in _CLOSERS and tokens and tokens[-1] == b",":
                tokens[-1] = token
            elif token:
                tokens.append(token)
        return tokens

    def rule_for(self, node: Node) -> Rule | None:
        """The rule that spells a node, if it has one."""
        return self._rules_by_id.get(node.kind_id)

    @cached_property
    def definers_by_id(self) -> dict[int, Definer]:
        """The definers by the number of their kind of node."""
        return {number: self.definers[kind] for number, kind in self._named_kinds if kind in self.definers}

    @cached_property
    def barren_ids(self) -> frozenset[int]:
        """The ids of the node kinds that are never searched for definitions."""
        return frozenset(number for number, kind in self._named_kinds if kind in self.barren)

    @cached_property
    def _rules_by_id(self) -> dict[int, Rule]:
        added = self.rules_since_v2
        return self._v1_rules_by_id | {number: added[kind] for number, kind in self._named_kinds if kind in added}

    @cached_property
    def _v1_rules_by_id(self) -> dict[int, Rule]:
        common: dict[str, Rule] = dict.fromkeys(spelling.COMMENTS, spelling.dropped)
        common |= {kind: spelling.ended for _, kind in self._named_kinds if kind.endswith(self.statements)}
        common["parenthesized_expression"] = spelling.unparenthesized
        by_kind = {**common, **self.rules}
        rules = {number: by_kind[kind] for number, kind in self._named_kinds if kind in by_kind}
        if self.optional_semicolons and (semicolon := self.language.id_for_node_kind(";", False)):
            rules[semicolon] = spelling.dropped
        return rules

    @cached_property
    def _named_kinds(self) -> list[tuple[int, str]]:
        # By number, because a keyword may be spelled like a kind of node: `lambda`, `string`.
        language = self.language
        numbers = filter(language.node_kind_is_named, range(language.node_kind_count))
        return [(number, language.node_kind_for_id(number) or "") for number in numbers]
