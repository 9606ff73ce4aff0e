"""JavaScript, TypeScript and TSX: the many ways in which they give a function a name."""

import re

from tree_sitter import Node

from holdfast.anchors.languages.grammar import Definition, Grammar, Kind, all_named, with_leading, with_wrappers
from holdfast.anchors.languages.javascript_spelling import RULES, RULES_SINCE_V2
from holdfast.anchors.languages.spelling import Item, operands, text_of, unwrapped
from holdfast.anchors.languages.syntax import SyntaxOutline

_KINDS: dict[str, Kind] = {
    "function_expression": "function",
    "generator_function": "function",
    "arrow_function": "function",
    "class": "type",
    "object": "table",
}
_PATH = re.compile(rb"[\w$\x80-\xff]+(?:\.#?[\w$\x80-\xff]+)*")
# The grammar finds no end to an interface's member when the next begins with `<T>(` and there is no semicolon.
_GENERIC_CALL_SIGNATURE = (
    rb"//.*|/\*[\s\S]*?(?:\*/|\Z)"
    rb"|[\w>\])}](?P<gap>(?:\s*+(?://.*|/\*[\s\S]*?\*/)|(?!)){0,20}+[ \t]*+\n\s++)(?=<(?:\n|[A-Z].{0,200}>\())"
)
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_WRAPPERS = ("export_statement", "ambient_declaration")


def _name_of(key: Node | None) -> bytes:
    text = text_of(key)
    return text[1:-1] if key is not None and key.type == "string" else b"".join(text.split()).replace(b'"', b"'")


def _value_of(node: Node) -> Node | None:
    """What a name is bound to, through parentheses, casts and `a = b = ...`."""
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    while value is not None:
        value = unwrapped(value)
        if value.type == "assignment_expression":
            value = value.child_by_field_name("right")
        elif value.type in ("as_expression", "satisfies_expression"):
            value = value.named_children[0]
        else:
            break
    return value


def _bound(names: list[bytes], node: Node) -> list[Definition]:
    value = _value_of(node)
    kind = _KINDS.get(value.type, "value") if value is not None else "value"
    return [Definition(name, kind, node, value if kind != "value" else None) for name in names]


def _declared(node: Node) -> list[Definition]:
    name = node.child_by_field_name("name")
    if name is None or name.type != "identifier":
        return []
    return _bound([text_of(name), *_assigned_names(node.child_by_field_name("value"))], node)


def _assigned_names(node: Node | None) -> list[bytes]:
    names = []
    while node is not None and (node := unwrapped(node)).type == "assignment_expression":
        left = _name_of(node.child_by_field_name("left"))
        if _PATH.fullmatch(left):
            names.append(left.removesuffix(b".prototype"))
        node = node.child_by_field_name("right")
    return names


def _assigned(node: Node) -> list[Definition]:
    found = _bound(_assigned_names(node), node)
    if not found:
        return []
    first = found[0]
    if first.name in (b"module.exports", b"exports") and first.inside is not None:
        # What a module exports is known by its own name, and its members by theirs.
        return [first._replace(name=text_of(first.inside.child_by_field_name("name"))), *found]
    if _name_of(node.child_by_field_name("left")).endswith(b".prototype"):
        return [first._replace(kind="table")]
    return found


def _property(node: Node) -> list[Definition]:
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node.child_by_field_name("property")
    return _bound([_name_of(key)], node)


def _method(node: Node) -> list[Definition]:
    return [Definition(_name_of(node.child_by_field_name("name")), "function", node)]


def _namespace(node: Node) -> list[Definition]:
    return [Definition(_name_of(node.child_by_field_name("name")), "table", node)]


def _exported(node: Node) -> list[Definition]:
    """`export default` of something with no name."""
    value = _value_of(node)
    if value is not None and value.type in ("call_expression", "new_expression", "array"):
        # What is inside `defineConfig({...})` keeps its own name.
        return [Definition(b"", "table", node), Definition(b"default", "value", node)]
    if value is None or value.type not in _KINDS or value.child_by_field_name("name"):
        return []
    return _bound([b"default"], node)


class JavaScript(Grammar):
    """One set of tables for three grammars, so that code is followed from a `.js` file to a `.ts` one."""

    nested = re.compile(rb"function|class|=>|\)\s*(?::[^;{}()]{1,200})?\{")
    optional_semicolons = True
    statements = ("_statement", "_declaration")
    noise = frozenset({"prototype", "module", "exports", "this"})
    rules = RULES
    rules_since_v2 = RULES_SINCE_V2
    definers = {
        **all_named("function_declaration generator_function_declaration function_signature", "function"),
        **all_named("function_expression generator_function", "function"),
        **all_named("class class_declaration abstract_class_declaration", "type"),
        **all_named("interface_declaration type_alias_declaration enum_declaration", "type"),
        **dict.fromkeys(("method_definition", "method_signature", "abstract_method_signature"), _method),
        **dict.fromkeys(("pair", "field_definition", "public_field_definition"), _property),
        **dict.fromkeys(("property_signature", "enum_assignment"), _property),
        **dict.fromkeys(("internal_module", "module"), _namespace),
        "variable_declarator": _declared,
        "assignment_expression": _assigned,
        "export_statement": _exported,
    }

    def extent(self, node: Node) -> list[Node]:
        if node.type == "variable_declarator" and node.parent is not None and len(operands(node.parent)) == 1:
            node = with_wrappers(node, _DECLARATIONS)
        return with_leading(with_wrappers(node, _WRAPPERS), "decorator")

    def items(self, node: Node) -> list[Item]:
        if node.type == "assignment_expression":
            # Without the owner, a method that moves to another prototype is the same code.
            left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
            return [_name_of(left).rpartition(b".")[2], b"=", right or b""]
        items: list[Item] = []
        for part in self.extent(node):
            items += part.children if part.type == "export_statement" else [part]
        return items

    def body(self, node: Node) -> Node | None:
        value = _value_of(node)
        return (value or node).child_by_field_name("body") or value


_JAVASCRIPT = JavaScript("tree_sitter_javascript")
_TYPESCRIPT = JavaScript("tree_sitter_typescript", "language_typescript")
_TSX = JavaScript("tree_sitter_typescript", "language_tsx")


def read(source: bytes, extension: str) -> SyntaxOutline:
    """The outline of a JavaScript or TypeScript file. Flow's annotations are close enough to TypeScript's."""
    typed = _TYPESCRIPT if extension in ("ts", "mts", "cts") else _TSX
    outline = SyntaxOutline(typed if "ts" in extension else _JAVASCRIPT, source)
    if outline.broken:
        second = SyntaxOutline(typed, source, re.sub(_GENERIC_CALL_SIGNATURE, _with_semicolon, source))
        return outline if second.broken else second
    return outline


def _with_semicolon(match: re.Match[bytes]) -> bytes:
    return match[0][:-1] + b";" if match["gap"] else match[0]
