"""The tokens of a syntax tree that bear on what the code does, line by line: all but its type annotations."""

import re
from collections.abc import Collection

from tree_sitter import Node

from holdfast.anchors.languages.grammar import Grammar
from holdfast.anchors.languages.spelling import COMMENTS, END, Item, operands, text_of

_BLOCK = re.compile(r"block$|_body$|^(?:compound_statement|body_statement|declaration_list|then|switch_case)$")
_FUNCTION = re.compile(r"function|method|lambda|constructor")
_BINDER = re.compile(r"assignment|declarator|^for|let_decl|var_decl|var_spec|range_clause|named_expr|catch_clause")
_PATTERN = re.compile(r"pattern|expression_list|^variable_declaration$")
_VARIABLES = ("identifier", "simple_identifier", "variable_name")
_BOUND_FIELDS = ("left", "name", "pattern", "declarator", "parameter")
_SEPARATORS = (END, b",", b";", b"")
_ANNOTATIONS = ("type_annotation", "type_parameters", "type_predicate_annotation")


def read_rows(
    root: Node, grammar: Grammar, source: bytes, rows: Collection[int]
) -> tuple[dict[int, tuple[int, list[str]]], frozenset[str]]:
    """The depth and tokens of each of some rows that has any, and the variables that are bound there."""
    first, last = min(rows, default=0), max(rows, default=-1)
    by_row: dict[int, tuple[int, list[str]]] = {}
    variables: set[str] = set()
    row = first
    stack: list[tuple[Item, int, bool]] = [(root, 0, False)]
    while stack:
        item, depth, in_function = stack.pop()
        if not isinstance(item, bytes):
            kind, start = item.type, item.start_point[0]
            if start > last or item.end_point[0] < first or kind in COMMENTS:
                continue
            row = start
            rule = grammar.rule_for(item)
            if rule or item.child_count:
                is_block = item.is_named and bool(_BLOCK.search(kind))
                inner = _unannotated(item, in_function)
                if inner is None:
                    inner = rule(item) if rule else [*item.children]
                if is_block or start not in rows:
                    inner = [part for part in inner if not isinstance(part, bytes)]
                elif in_function:
                    variables.update(_bound(item))
                in_function = in_function or bool(_FUNCTION.search(kind))
                stack += [(part, depth + is_block, in_function) for part in reversed(inner)]
                continue
            item = source[item.start_byte : item.end_byte]
        if row in rows and item not in _SEPARATORS:
            by_row.setdefault(row, (depth, []))[1].append(item.decode("utf-8", "replace"))
    return by_row, frozenset(variables)


def _unannotated(node: Node, in_function: bool) -> list[Item] | None:
    """A Python or TypeScript node's parts less its annotation; None when it has none. A field's type is kept."""
    kind = node.type
    if kind in _ANNOTATIONS:
        return [] if in_function or (node.parent and node.parent.type == "variable_declarator") else None
    if kind in ("as_expression", "satisfies_expression", "non_null_expression"):
        return [*operands(node)[:1]]
    if kind == "call" and text_of(node.child_by_field_name("function")).rpartition(b".")[2] == b"cast":
        arguments = operands(node.child_by_field_name("arguments") or node)
        return (
            [arguments[1]] if len(arguments) == 2 and text_of(node).startswith((b"cast", b"t.", b"typing.")) else None
        )
    if kind in ("typed_parameter", "typed_default_parameter", "function_definition", "assignment"):
        children = node.children
        at = next((index for index, child in enumerate(children) if child.type == "type"), None)
        if at is not None and (kind != "assignment" or node.child_by_field_name("right")):
            return [*children[: at - 1], *children[at + 1 :]]
        return [] if at is not None and in_function else None
    return None


def _bound(node: Node) -> list[str]:
    """The variables that a node binds."""
    if node.type == "as_pattern_target":
        return [text_of(node).decode("utf-8", "replace")]
    if not _BINDER.search(node.type):
        return []
    waiting = [child for field in _BOUND_FIELDS for child in node.children_by_field_name(field)]
    names = []
    while waiting:
        part = waiting.pop()
        if part.type in _VARIABLES:
            names.append(text_of(part).decode("utf-8", "replace").removeprefix("$"))
        elif _PATTERN.search(part.type):
            waiting += part.named_children
    return names
