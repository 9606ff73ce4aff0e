"""C and C++. A name means its definition, or its prototype if the file has no definition."""

import re

from tree_sitter import Node

from holdfast.anchors.languages import spelling
from holdfast.anchors.languages.grammar import Definition, Grammar, Kind, all_named, each, with_wrappers
from holdfast.anchors.languages.spelling import END, Item, operands, text_of
from holdfast.anchors.languages.syntax import SyntaxOutline

_TEMPLATE_ARGUMENTS = re.compile(rb"<[^<>]*>")
# The grammar takes `class LIB_API Session {` for a function.
_EXPORT_MACRO = re.compile(
    rb"\b((?:class|struct)\s+)([A-Z][A-Z\d]*_[A-Z\d_]+)(?=\s+(?!final\b)\w+\s*(?:final\s*)?(?:\{|:(?!:)))"
)
_MACRO_TOKEN = re.compile(rb"""//.*|/\*[\s\S]*?\*/|\\\n|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S)""")
# The grammar ends a macro at the first `/*` in it, even in a string.
_DEFINE = re.compile(rb"^[ \t]*#[ \t]*define\b(?:\\\n|.|(?!))*+", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(rb""""(?:\\.|[^"\\]|(?!))*+"?|'(?:\\.|[^'\\])'|//.*|(/\*[\s\S]*?\*/)|/\*[\s\S]*""")


def _plain_name(node: Node | None) -> bytes:
    """A name without its template arguments or spaces."""
    name, keyword, operator = text_of(node).partition(b"operator")
    count = 1
    while count:
        name, count = _TEMPLATE_ARGUMENTS.subn(b"", name)
    return b"".join((name + keyword + operator).split())


def _declared(declarator: Node) -> tuple[bytes, bool]:
    """The name at the heart of a declarator, and whether it is a function's."""
    is_function = False
    while declarator.type.endswith("declarator") and (inner := operands(declarator)):
        is_function = declarator.type == "function_declarator"
        declarator = declarator.child_by_field_name("declarator") or inner[0]
    name = _plain_name(declarator)
    return (name.partition(b"(")[0] if declarator.type == "operator_cast" else name), is_function


def _declaration(node: Node) -> list[Definition]:
    found = []
    for declarator in node.children_by_field_name("declarator"):
        name, is_function = _declared(declarator)
        kind: Kind = "prototype" if is_function else "value"
        found.append(Definition(name, "function" if node.type == "function_definition" else kind, node))
    return found


def _typedef(node: Node) -> list[Definition]:
    """`typedef struct tag {...} name` defines both names."""
    specifier = node.child_by_field_name("type")
    body = specifier.child_by_field_name("body") if specifier is not None else None
    names = [_declared(declarator)[0] for declarator in node.children_by_field_name("declarator")]
    if specifier is None or body is None:
        return [Definition(name, "value", node) for name in names]
    names.append(_plain_name(specifier.child_by_field_name("name")))
    return [Definition(name, "type", node, body) for name in dict.fromkeys(names)]


def _specifier(node: Node) -> list[Definition]:
    if node.child_by_field_name("body") is None:
        return []
    return [Definition(_plain_name(node.child_by_field_name("name")), "type", node)]


def _macro_body(node: Node) -> list[Item]:
    return [token for token in _MACRO_TOKEN.findall(text_of(node)) if token]


def _joined_strings(node: Node) -> list[Item]:
    """Adjacent string literals as one, since clang-format splits long strings."""
    parts: list[Item] = []
    for part in operands(node) if node.type == "concatenated_string" else [node]:
        text = text_of(part)
        parts.append(text[1:-1] if text.startswith(b'"') else text if part == node else part)
    return spelling.literal(parts)


def _directive(node: Node) -> list[Item]:
    """A directive ends with its line, and `# if` is `#if`."""
    items: list[Item] = []
    for child in node.children:
        is_keyword = not child.is_named or child.type == "preproc_directive"
        items.append(b"".join(text_of(child).split()) if is_keyword else child)
    return [*items, END]


class C(Grammar):
    """One set of tables for both grammars. A header is read as C++, which nearly all C is."""

    nested = re.compile(rb"(?:struct|class)\s+\w+\s*[{:]")
    definers = {
        **dict.fromkeys(("function_definition", "declaration", "field_declaration"), _declaration),
        **dict.fromkeys(("struct_specifier", "class_specifier", "union_specifier", "enum_specifier"), _specifier),
        **all_named("preproc_def preproc_function_def enumerator alias_declaration concept_definition", "value"),
        **all_named("namespace_definition", "table"),
        "type_definition": _typedef,
    }
    rules = {
        **each("binary_expression unary_expression pointer_expression update_expression", spelling.grouped),
        **each("conditional_expression cast_expression assignment_expression comma_expression", spelling.grouped),
        **each("sizeof_expression new_expression delete_expression co_await_expression", spelling.grouped),
        **each("preproc_def preproc_function_def preproc_call preproc_include", _directive),
        **each("preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef", _directive),
        **each("string_literal concatenated_string", _joined_strings),
        **each("char_literal raw_string_literal", spelling.whole),
        "number_literal": spelling.plain_number,
        "preproc_arg": _macro_body,
    }

    # `#define F(a)` has a parameter, and `#define F (a)` has none.
    rules_since_v2 = {"preproc_params": spelling.grouped}

    def extent(self, node: Node) -> list[Node]:
        return [with_wrappers(node, ("template_declaration",))]


_C = C("tree_sitter_c")
_CPP = C("tree_sitter_cpp")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a C or C++ file."""
    mended = _DEFINE.sub(lambda macro: _STRING_OR_COMMENT.sub(_without_comment, macro[0]), source)
    if extension == "c":
        return SyntaxOutline(_C, source, mended)
    return SyntaxOutline(_CPP, source, _EXPORT_MACRO.sub(lambda match: match[1] + b" " * len(match[2]), mended))


def _without_comment(match: re.Match[bytes]) -> bytes:
    if match[1]:
        return b"\\\n".join(b" " * len(line) for line in match[1].split(b"\\\n"))
    return match[0].replace(b"/*", b"/\x7f") if match[0].startswith(b'"') else match[0]
