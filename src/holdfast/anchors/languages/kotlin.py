"""Kotlin. An extension is named after its receiver, and a companion's members after their class."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, all_named, each, named
from holdfast.anchors.languages.spelling import operands, text_of
from holdfast.anchors.languages.syntax import SyntaxOutline
from holdfast.anchors.outline import Key, Symbol

_BODIES = ("function_body", "class_body", "enum_class_body", "block", "=")
_HEADERS = ("shebang", "file_annotation", "package_header", "import")
_DECLARATIONS = ("class_declaration", "object_declaration", "function_declaration", "property_declaration")
_WRAPPER = b"object{"


def _function(node: Node) -> list[Definition]:
    name = node.child_by_field_name("name")
    if name is None:
        return []
    before = name.prev_named_sibling
    receiver = text_of(before) if before is not None and before.type in ("user_type", "nullable_type") else b""
    return [Definition(receiver.partition(b"<")[0].rstrip(b"?") + b"." + text_of(name).strip(b"`"), "function", node)]


def _value(node: Node) -> list[Definition]:
    holder = next((child for child in operands(node) if child.type == "variable_declaration"), node)
    names = [child for child in operands(holder) if child.type == "identifier"]
    return [Definition(text_of(name), "value", node) for name in names[:1]]


class Kotlin(Grammar):
    """Statements end at line breaks, so each gets a mark."""

    nested = re.compile(rb"(?:fun|class)\s")
    optional_semicolons = True
    noise = frozenset({"Companion"})
    imports = "import"
    definers = {
        **all_named("class_declaration object_declaration", "type"),
        **dict.fromkeys(("property_declaration", "enum_entry"), _value),
        "function_declaration": _function,
        "secondary_constructor": lambda node: [Definition(b"constructor", "function", node)],
        "type_alias": named("type", "type"),
    }
    rules = {
        **each("binary_expression unary_expression infix_expression range_expression", spelling.grouped),
        **each("as_expression is_expression in_expression if_expression", spelling.grouped),
        **each("return_expression throw_expression", spelling.grouped),
        **each("source_file block class_body lambda_literal", spelling.sequence),
        **each("number_literal float_literal", spelling.plain_number),
        **each("string_literal multiline_string_literal", spelling.interpolated("interpolation")),
        **each("lambda_parameters when_entry", spelling.sequence),
        "character_literal": spelling.whole,
    }

    def body(self, node: Node) -> Node | None:
        return next((child for child in node.children if child.type in _BODIES), None)


_GRAMMAR = Kotlin("tree_sitter_kotlin")


class KotlinOutline(SyntaxOutline):
    """At the top of a file, the grammar may take an annotation, and what it annotates, for an expression.

    Such a file's symbols are read as the members of an object, where no expression can stand.
    """

    def read_symbols(self) -> Iterable[tuple[Key, Symbol]]:
        found, parts = list(super().read_symbols()), operands(self._root)
        if any(part.type not in _HEADERS + _DECLARATIONS and text_of(part).startswith(b"@") for part in parts):
            start = max((part.end_byte for part in parts if part.type in _HEADERS), default=0)
            wrapped = _WRAPPER + re.sub(rb".", b" ", self.source[:start]) + self.source[start:] + b"\n}\n"
            members = SyntaxOutline(_GRAMMAR, b" " * len(_WRAPPER) + self.source, wrapped)
            if not members.broken or len(members.symbols) >= len(found):
                return members.symbols.items()
        return found


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a Kotlin file."""
    return KotlinOutline(_GRAMMAR, source)
