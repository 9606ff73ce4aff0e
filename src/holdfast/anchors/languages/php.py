"""PHP. Names leave out the namespace."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, all_named, each
from holdfast.anchors.languages.spelling import CLOSE, OPEN, Item, operands, text_of
from holdfast.anchors.languages.syntax import SyntaxOutline


def _elements(node: Node) -> list[Definition]:
    elements = [child for child in operands(node) if child.type in ("const_element", "property_element")]
    return [Definition(text_of(element.named_children[0]), "value", node) for element in elements]


def _string(node: Node) -> list[Item]:
    """The two kinds of quotes mean the same around text with no variable in it."""
    text = text_of(node)
    if text.startswith(b"'"):
        return [b'"' + spelling.single_quoted(text[1:-1])]
    if all(child.type in ("string_content", "escape_sequence") for child in node.named_children):
        return [b'"' + spelling.unescaped(text[1:-1])]
    return [b"$" + text]


def _array(node: Node) -> list[Item]:
    """`array(1)` is `[1]`, and `list($a)` is `[$a]`."""
    return [b"[", *(child for child in node.children if child.is_named or child.type == ","), b"]"]


def _new(node: Node) -> list[Item]:
    """`new A` is `new A()`."""
    return [OPEN, *(child for child in node.children if child.type != "arguments" or operands(child)), CLOSE]


class Php(Grammar):
    """Constants and properties are symbols too: `Session::TTL`, `Session::$token`."""

    nested = re.compile(rb"(?:function|class)\s")
    definers = {
        **all_named("function_definition method_declaration", "function"),
        **all_named("class_declaration interface_declaration trait_declaration enum_declaration", "type"),
        **all_named("enum_case", "value"),
        **dict.fromkeys(("const_declaration", "property_declaration"), _elements),
    }
    rules = {
        **each("binary_expression unary_op_expression conditional_expression cast_expression", spelling.grouped),
        **each("assignment_expression augmented_assignment_expression", spelling.grouped),
        **each("reference_assignment_expression error_suppression_expression clone_expression", spelling.grouped),
        **each("arrow_function yield_expression throw_expression print_intrinsic", spelling.grouped),
        **each("include_expression include_once_expression", spelling.grouped),
        **each("require_expression require_once_expression", spelling.grouped),
        **each("integer float boolean null", spelling.plain_number),
        **each("string encapsed_string", _string),
        **each("heredoc nowdoc", spelling.indented_literal),
        **each("variable_name shell_command_expression", spelling.whole),
        **each("array_creation_expression list_literal", _array),
        "object_creation_expression": _new,
    }


_GRAMMAR = Php("tree_sitter_php", "language_php")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a PHP file."""
    return SyntaxOutline(_GRAMMAR, source)
