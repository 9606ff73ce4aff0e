"""C#."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, all_named, each
from holdfast.anchors.languages.spelling import operands, text_of
from holdfast.anchors.languages.syntax import SyntaxOutline


def _fields(node: Node) -> list[Definition]:
    declarations = [child for child in operands(node) if child.type == "variable_declaration"]
    declarators = [child for found in declarations for child in operands(found) if child.type == "variable_declarator"]
    return [Definition(text_of(declarator.named_children[0]), "value", node) for declarator in declarators]


def _special(node: Node) -> list[Definition]:
    """Members that have no name of their own."""
    if node.type == "indexer_declaration":
        name = b"this"
    elif node.type == "destructor_declaration":
        name = b"~" + text_of(node.child_by_field_name("name"))
    else:
        name = b"operator" + text_of(node.child_by_field_name("operator") or node.child_by_field_name("type"))
    return [Definition(name, "function", node)]


class CSharp(Grammar):
    """A namespace is left out of names, so that its two spellings, with and without braces, give the same ones."""

    nested = re.compile(rb"[\w>\]?][ \t]+\w+(?:<[^()]{1,80}>)?\(")
    imports = "using_directive"
    definers = {
        **all_named("method_declaration constructor_declaration local_function_statement", "function"),
        **all_named("property_declaration event_declaration delegate_declaration", "function"),
        **all_named("class_declaration struct_declaration interface_declaration record_declaration", "type"),
        **all_named("enum_declaration", "type"),
        **all_named("enum_member_declaration", "value"),
        **dict.fromkeys(("field_declaration", "event_field_declaration"), _fields),
        **dict.fromkeys(("operator_declaration", "conversion_operator_declaration"), _special),
        **dict.fromkeys(("indexer_declaration", "destructor_declaration"), _special),
    }
    rules = {
        **each("prefix_unary_expression conditional_expression cast_expression", spelling.grouped),
        **each("assignment_expression await_expression lambda_expression throw_expression", spelling.grouped),
        **each("as_expression is_expression is_pattern_expression range_expression", spelling.grouped),
        **each("switch_expression with_expression query_expression conditional_access_expression", spelling.grouped),
        **each("verbatim_string_literal character_literal interpolation_format_clause", spelling.whole),
        **each("integer_literal real_literal", spelling.plain_number),
        **each("preproc_region preproc_endregion", spelling.dropped),
        **each("string_literal raw_string_literal", spelling.quoted),
        "binary_expression": spelling.summed,
        "interpolated_string_expression": spelling.interpolated("interpolation"),
    }

    def body(self, node: Node) -> Node | None:
        return node.child_by_field_name("accessors") or super().body(node)


_GRAMMAR = CSharp("tree_sitter_c_sharp")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a C# file."""
    return SyntaxOutline(_GRAMMAR, source)
