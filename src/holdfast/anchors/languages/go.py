"""Go. A method is named after its receiver: `Session.Refresh`."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, all_named, each
from holdfast.anchors.languages.spelling import operands, text_of
from holdfast.anchors.languages.syntax import SyntaxOutline


def _method(node: Node) -> list[Definition]:
    receiver = node.child_by_field_name("receiver")
    declared = operands(receiver) if receiver is not None else []
    owner = text_of(declared[0].child_by_field_name("type")) if declared else b""
    name = owner.partition(b"[")[0].strip(b"*() ") + b"." + text_of(node.child_by_field_name("name"))
    return [Definition(name, "function", node)]


class Go(Grammar):
    """A constant with no value of its own repeats those before it, so they are part of it."""

    nested = re.compile(rb"type[ \t]")
    optional_semicolons = True
    statements = ("_statement", "_spec", "var_declaration", "field_declaration", "method_elem")
    imports = "import_declaration"
    definers = {
        **all_named("function_declaration method_elem", "function"),
        **all_named("type_spec type_alias", "type"),
        **all_named("const_spec var_spec field_declaration", "value"),
        "method_declaration": _method,
    }
    rules = {
        **each("binary_expression unary_expression pointer_type channel_type function_type", spelling.grouped),
        **each("int_literal float_literal imaginary_literal", spelling.plain_number),
        **each("interpreted_string_literal raw_string_literal", spelling.whole),
        "parenthesized_type": spelling.unparenthesized,
        "empty_statement": spelling.dropped,
        "for_clause": spelling.loop_header,
    }

    def context(self, node: Node) -> bytes:
        return b"const" if node.type == "const_spec" else b""

    def extent(self, node: Node) -> list[Node]:
        if node.type == "const_spec" and node.parent is not None:
            value = node.child_by_field_name("value")
            if value is None or b"iota" in text_of(value):
                return [spec for spec in operands(node.parent) if spec.start_byte <= node.start_byte]
        return [node]


_GRAMMAR = Go("tree_sitter_go")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a Go file."""
    return SyntaxOutline(_GRAMMAR, source)
