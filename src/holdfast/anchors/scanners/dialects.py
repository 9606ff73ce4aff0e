"""Which white space means something in each type of file. It adds to the styles of `v1`."""

import re
from itertools import groupby

from holdfast.anchors import directives
from holdfast.anchors.file_types import language_of, type_of
from holdfast.anchors.scanners import scanning
from holdfast.anchors.scanners.scanning import (
    CODE_WORD,
    DEDENT,
    INDENT,
    NEVER,
    PLAIN,
    SLASHES,
    SPACED_HASH,
    STRING,
    STYLE_OF,
    TEXT_WORD,
    Scanned,
    Style,
    Token,
)

END, TAB = b"\n", b"\t"

_HERE_DOCUMENT = (
    rb"""<<[-~<]?["']?(?P<tag>[A-Za-z_]\w*+)(?:.*\n){1,5000}?[ \t]*(?P=tag)(?!\w)(?=[,;)]*[ \t]*(?:\n|\Z))|"""
)
# A word of a command runs to the next space outside quotes.
_COMMAND_WORD = rb"""(?:[^\s"'\\]|\\.|"(?:\\.|[^"\\\n]|(?!))*+"|'[^'\n]*+'|["']|(?!))++"""
# A space in a selector means "inside", and one before a minus sign starts another value.
_SPACE_IN_CSS = rb"(?<=[\w)\]*&])\s++(?=[.#:\[*&\w][^;{}]{0,500}+\{)|(?<=[\w%)])\s++(?=-[\w.])"
_TEMPLATE = rb'''"(?:\\.|\$\{(?:[^{}"]|"(?:\\.|\$\{[^{}]*\}|[^"\\\n]|(?!))*+"|\{[^{}]*\}|(?!))*+\}|[^"\\\n]|(?!))*+"'''
_SQL_STRING = rb"""'\\'(?!['\w])|'(?:''|\\[\s\S]|[^'\\]|(?!))*+'|"[^"\n]*+\""""
_COMMANDS = "make dockerfile env fish ps1 psm1 bat cmd justfile procfile"
_EXACT = "csv tsv diff patch snap pre textarea"
_STYLES: dict[str, Style] = {
    _COMMANDS: (SPACED_HASH, NEVER, _COMMAND_WORD),
    "terraform": (STYLE_OF["tf"][0], _HERE_DOCUMENT + _TEMPLATE, rb"[A-Za-z_][\w-]*|" + CODE_WORD),
    "sql": (STYLE_OF["sql"][0] + rb"|(?<![^\n])# [^\n]*", _SQL_STRING, rb"\$[A-Za-z_]*\$|" + CODE_WORD),
    "scss less": (rb"(?<!\()" + SLASHES, STRING, CODE_WORD),
    # An empty token marks a word that is joined to the quote or bracket before it, as in the commands of a CI job.
    "yaml yml": (SPACED_HASH, STRING, rb"""(?<=["')}])(?=[/\w$.*-])|""" + TEXT_WORD),
    "sc": STYLE_OF["scala"],
    "bazel star pyx": STYLE_OF["bzl"],
    # A formatter may break a line inside a tag.
    "components html htm": (STYLE_OF["html"][0], NEVER, rb"""[^\s,\[\]{}()"'<>/]+|\S"""),
    _EXACT: (NEVER, NEVER, rb"[^\n]+"),
    "notebook txt text rst adoc asciidoc tex org readme license clj cljs cljc edn lisp el scm erl ml mli": PLAIN,
    **{name: (STYLE_OF[name][0], _HERE_DOCUMENT + STRING, STYLE_OF[name][2]) for name in ("ruby", "php", "pl")},
}
_STYLE_OF = STYLE_OF | {name: style for names, style in _STYLES.items() for name in names.split()}
_BY_LINE = f"{_COMMANDS} {_EXACT} cfg ini properties gitignore".split()
_INDENTED = (*scanning.INDENTED, "bazel", "star", "pyx", "cfg", "ini", "justfile")
_EMBEDDED = (
    rb"""(?is)<!--.*?-->|<(script|style|pre|textarea)(?=[\s>])((?:"[^"]*"|'[^']*'|[^>"']|(?!))*+)(?<!/)>(.*?)</\1\s*>"""
)
_SPACE_IN_A_LIST = rb"""(?<=\[) +(?=")|(?<=") +(?=\])|(?<=",) +(?=")"""
# Prettier writes `.50` as `0.5`, `#FFF` as `#fff` and `[a=b]` as `[a="b"]`. Strings and addresses stay as they are.
_RESPELLED_IN_CSS = (
    rb""""[^"\n]*"|'[^'\n]*'|url\([^)\n]*\)|(?<![\w.])(?P<whole>\d*)(?P<fraction>\.\d+)"""
    rb"|(?P<colour>#[0-9A-Fa-f]{3,8}\b)(?![^;{}]{0,500}+\{)|=(?P<value>[\w-]+)(?=\])"
)
# What may be left out before a closing bracket.
_OPTIONAL_LAST = {"terraform": (b",",), "components": (b",",), **dict.fromkeys(("css", "scss", "less"), (b",", b";"))}
_OPENS_A_BLOCK = frozenset(b"= > : ) then do else yield try catch finally match with".split())
_GOES_ON = frozenset(b". ) ] } & | + else then do yield catch finally extends with end".split())
# SQL formatters change the case of these. A name keeps its case, which matters to MySQL and in templates.
_SQL_WORDS = frozenset(
    b"""action add after all alter always and any array as asc auto_increment autoincrement avg before begin between
    bigint bigserial blob boolean by bytea call cascade case cast char character check coalesce collate column comment
    commit concurrently conflict constraint count create cross current_date current_timestamp date datetime decimal
    declare default deferrable deferred delete desc distinct do domain double drop each else elsif end enum except
    execute exists extension false filter first float for foreign from full function generated grant group having
    identity if ilike in index inner insert int integer intersect interval into is join json jsonb key language last
    lateral left like limit loop lower materialized max min no not nothing now null nullif nulls numeric of offset on
    only or order outer over owner partition policy precision primary procedure real recursive references rename
    replace restrict return returning returns revoke right rollback row rows schema select sequence serial set smallint
    sum table temporary text then time timestamp timestamptz tinyint to transaction trigger true type union unique
    unsigned update upper using uuid values varchar varying view when where while with without zone
    aggregate database procedural""".split()
)


def scan(path: str, source: bytes) -> Scanned:
    """A file's tokens. In a type that is not known, line ends and indentation count, since they may."""
    extension, language = type_of(path, source), language_of(path, source)
    name = language if language and language != "keys" else extension
    if name == "shell":
        from holdfast.anchors.scanners import shell

        return shell.scan(source), {}
    if name in ("components", "html", "htm"):
        return _markup(source, name), {}
    found = _tokens(source, name)
    marks = scanning.indentation(source, found) if name in _INDENTED or name not in _STYLE_OF else {}
    if name in ("scala", "sc"):
        marks = _scala_blocks(source, found)
    if name in _BY_LINE or name not in _STYLE_OF:
        return _with_line_ends(source, found, tabs=name == "make"), marks
    return _tidied(found, name), marks


def embedded(source: bytes) -> list[re.Match[bytes]]:
    """The elements of a page whose content is not markup. The groups are the tag, its attributes and the content."""
    return [match for match in re.finditer(_EMBEDDED, source) if match[1]]


def _tokens(source: bytes, name: str, number: int = 1) -> list[Token]:
    if name == "dockerfile":
        source = re.sub(_SPACE_IN_A_LIST, b"", source)
    elif name == "components":
        source = source.replace(b"'", b'"')
    elif name in ("css", "scss", "less"):
        source = re.sub(_SPACE_IN_CSS, b"\x03\\g<0>", re.sub(_RESPELLED_IN_CSS, _css_spelling, source))
    return list(scanning.scan(source, _STYLE_OF.get(name, PLAIN), name, number, directives.find(name, source)))


def _css_spelling(match: re.Match[bytes]) -> bytes:
    if match["fraction"]:
        return ((match["whole"] or b"0") + match["fraction"].rstrip(b"0")).rstrip(b".")
    if match["colour"]:
        return match[0].lower()
    return b'="%s"' % match["value"] if match["value"] else match[0]


def _tidied(found: list[Token], name: str) -> list[Token]:
    if name == "sql":
        return [(token.lower() if token.lower() in _SQL_WORDS else token, number) for token, number in found]
    if name in _OPTIONAL_LAST:
        following = [token for token, _ in found[1:]] + [b""]
        return [
            each
            for each, after in zip(found, following, strict=False)
            if each[0] not in _OPTIONAL_LAST[name] or after not in scanning.CLOSERS
        ]
    return found if _STYLE_OF[name][1] == NEVER else scanning.tidied(found, name, version=2)


def _markup(source: bytes, name: str) -> list[Token]:
    """A page, with its scripts, styles and preformatted text each read in its own way."""
    found: list[Token] = []
    place, number = 0, 1
    for element in embedded(source):
        tag = element[1].lower().decode()
        inner = {"script": "javascript", "style": "scss"}.get(tag, tag)
        for end, dialect in ((element.start(3), name), (element.end(3), inner)):
            found += _tidied(_tokens(source[place:end], dialect, number), dialect)
            place, number = end, number + source.count(b"\n", place, end)
    return found + _tidied(_tokens(source[place:], name, number), name)


def _by_line(found: list[Token]) -> list[tuple[int, list[bytes]]]:
    return [(number, [token for token, _ in run]) for number, run in groupby(found, lambda each: each[1])]


def _with_line_ends(source: bytes, found: list[Token], *, tabs: bool) -> list[Token]:
    """With a token at the end of each line that no backslash continues, and one for the tab of a recipe."""
    lines = source.split(b"\n")
    ended: list[Token] = []
    for number, tokens in _by_line(found):
        line = lines[number - 1]
        start = [TAB] if tabs and line.startswith(TAB) and (not ended or ended[-1][0] == END) else []
        ended += ((token, number) for token in (*start, *tokens, *([] if line.endswith(b"\\") else [END])))
    return ended


def _scala_blocks(source: bytes, found: list[Token]) -> dict[int, list[bytes]]:
    """Marks around each indented block of several statements. A formatter may indent or join a single one."""
    lines = source.split(b"\n")
    marks: dict[int, list[bytes]] = {}
    blocks: list[tuple[int, list[int]]] = []
    last, last_width = b"", 0
    for number, tokens in [*_by_line(found), (len(lines) + 1, [b""])]:
        line = lines[number - 1] if number <= len(lines) else b""
        width = len(line) - len(line.lstrip())
        while blocks and width < blocks[-1][0]:
            if len(statements := blocks.pop()[1]) > 1:
                marks.setdefault(statements[0], []).append(INDENT)
                marks.setdefault(number, []).append(DEDENT)
        if width > last_width and last in _OPENS_A_BLOCK:
            blocks.append((width, []))
        if blocks and width == blocks[-1][0] and tokens[0] not in _GOES_ON:
            blocks[-1][1].append(number)
        last, last_width = tokens[-1], width
    return marks
