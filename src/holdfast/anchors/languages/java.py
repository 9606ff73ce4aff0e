"""Java."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, all_named, each
from holdfast.anchors.languages.spelling import CLOSE, OPEN, Item, text_of
from holdfast.anchors.languages.syntax import SyntaxOutline


def _fields(node: Node) -> list[Definition]:
    names = (declarator.child_by_field_name("name") for declarator in node.children_by_field_name("declarator"))
    return [Definition(text_of(name), "value", node) for name in names]


def _modifiers(node: Node) -> list[Item]:
    """Annotations, then keywords in one order."""
    keywords = sorted(text_of(child) for child in node.children if not child.is_named)
    return [*node.named_children, *keywords]


def _lambda(node: Node) -> list[Item]:
    first, *rest = node.children
    return [OPEN, *((b"(", first, b")") if first.type == "identifier" else (first,)), *rest, CLOSE]


class Java(Grammar):
    """All overloads of a method are one symbol."""

    nested = re.compile(rb"(?:class|new|record)\s")
    anonymous_body = "class_body"
    imports = "import_declaration"
    definers = {
        **all_named("method_declaration constructor_declaration compact_constructor_declaration", "function"),
        **all_named("class_declaration interface_declaration enum_declaration record_declaration", "type"),
        **all_named("annotation_type_declaration", "type"),
        **all_named("enum_constant annotation_type_element_declaration", "value"),
        **dict.fromkeys(("field_declaration", "constant_declaration"), _fields),
    }
    rules = {
        **each("unary_expression ternary_expression update_expression", spelling.grouped),
        **each("cast_expression instanceof_expression assignment_expression", spelling.grouped),
        **each("decimal_integer_literal hex_integer_literal binary_integer_literal", spelling.plain_number),
        **each("decimal_floating_point_literal hex_floating_point_literal", spelling.plain_number),
        "block": lambda node: [child for child in node.children if child.type != ";"],
        "class_body": spelling.sequence,
        "enum_body_declarations": lambda node: [*node.named_children],
        "enum_body": lambda node: [child for child in node.children if child.type != ","],
        "binary_expression": spelling.summed,
        "string_literal": spelling.quoted,
        "lambda_expression": _lambda,
        "modifiers": _modifiers,
    }


_GRAMMAR = Java("tree_sitter_java")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a Java file."""
    return SyntaxOutline(_GRAMMAR, source)
