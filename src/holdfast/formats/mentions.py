"""What a document may be naming: files, symbols and project scripts. Only the repository can say which are real."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from holdfast.formats.markup import outside_fences, without_comments

Kind = Literal["link", "path", "symbol", "script"]

_LONGEST_LINE = 2000
_SPAN = r"(`{1,2})([^`]+)\1"
_LINK = r"""\]\(<?([^\s()<>#?]+)|^\s*\[[^\]^]+\]:\s+<?([^\s<>#?]+)|\b(?:src|href)=["']([^\s"'#?]+)"""
_ADDRESS = r"\b[a-z][a-z+]*://\S+"
_WORD = r"[\w./\\*{}<>$~@%+-]+"
_PATH = r"[\w.][\w./@+-]*"
_EXTENSION = r"\w\.[A-Za-z]\w{0,7}$"
_SYMBOL = r"(?:([\w./-]+\.\w+)(?:::?|#))?@?([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\(.*\))?"
_SCRIPT = (
    r"(?:^|[$;&|(] *|=\S* +)((?:(npm|bun) run|(pnpm|yarn)(?: run)?|(make|just)) +(\w(?:[\w:.-]*\w)?))(?![\w=/*<{:-])"
)
# Code in any other language is an example, and its names are the reader's own.
_PLAIN_FENCES = ("", "sh", "bash", "shell", "zsh", "console", "text", "txt", "plaintext", "tree", "powershell")


class Mention(NamedTuple):
    """`text` is as it is written, and `name` the path, symbol or script alone. `line` counts from 1.

    `within` is the file that is given with a symbol, or the program that runs a script.
    """

    kind: Kind
    line: int
    text: str
    name: str
    within: str = ""


def mentions(text: str, path: str) -> list[Mention]:
    """Everything in the document at `path` that has the form of a reference, once for each line."""
    lines = without_comments(text, path).split("\n")
    prose = {number for number, _ in outside_fences(lines)}
    found: list[Mention] = []
    language = ""
    for number, line in enumerate(lines):
        if len(line) > _LONGEST_LINE:
            continue
        if number in prose:
            found += _in_prose(line, number + 1)
        elif fence := re.match(r"\s*(?:[-*+] |\d+\. )?(?:```+|~~~+)\s*(\w*)", line):
            language = fence[1].lower()
        elif language in _PLAIN_FENCES:
            found += _in_code(line.strip(), number + 1)
    return list(dict.fromkeys(found))


def places_of(mention: Mention, document: str) -> list[str]:
    """The paths from the root that a link or a path may mean, the nearest to the document first."""
    folders = [posixpath.dirname(document)]
    while folders[-1] and mention.kind != "link" and not mention.name.startswith("../"):
        folders.append(posixpath.dirname(folders[-1]))
    joined = (posixpath.normpath(posixpath.join(folder, mention.name)).lstrip("/") for folder in folders)
    return [place for place in dict.fromkeys(joined) if place.partition("/")[0] not in ("", ".", "..")]


def is_distinctive(word: str) -> bool:
    """Whether a word is spelled as only an identifier is."""
    return re.search(r"[^\W_]_+[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}", word) is not None


def _in_prose(line: str, number: int) -> Iterator[Mention]:
    rest = re.sub(_SPAN, " ", line) if "`" in line else line
    for link in re.finditer(_LINK, rest) if "]" in rest or "=" in rest else ():
        address = link[link.lastindex or 1]
        if address.startswith("mdc:") and address.count(":") == 1:  # Cursor's rules link from the root.
            yield Mention("link", number, address[4:], "/" + _unescaped(address[4:]).lstrip("/"))
        elif ":" not in address and not address.startswith("//"):
            yield Mention("link", number, address, _unescaped(address))
    if "`" in line:
        # A link's label says nothing that its address does not, and may be about another repository.
        for span in re.finditer(_SPAN, re.sub(r"\[[^\[\]]*\][(\[][^()\[\]]*[)\]]", " ", line)):
            yield from _in_code(code := span[2].strip(), number)
            symbol = re.fullmatch(_SYMBOL, code)
            if symbol and (symbol[1] or symbol[3] or is_distinctive(symbol[2]) or re.match(r"[A-Z]\w+\.", code)):
                yield Mention("symbol", number, code, symbol[2], symbol[1] or "")
    if "/" in rest:
        words = _paths(re.sub(r"\[[^\[\]]*\]\([^()]*\)|<[^<>]*>|\*\*|^\s*\[[^\]]+\]:.*", " ", rest), number)
        yield from (each for each in words if "/" in each.name and re.search(rf"/$|{_EXTENSION}", each.name))
    if "@" in rest:
        yield from (Mention("path", number, name, name) for name in re.findall(r"(?<!\S)@([\w.-]+\.md)\b", rest))


def _in_code(code: str, number: int) -> Iterator[Mention]:
    yield from _paths(code, number)
    for script in re.finditer(_SCRIPT, code):
        yield Mention("script", number, script[1], script[5], script[2] or script[3] or script[4])


def _paths(text: str, number: int) -> Iterator[Mention]:
    for word in re.findall(_WORD, re.sub(_ADDRESS, " ", text)) if "/" in text or "." in text else ():
        word = word.removesuffix("...").rstrip(".").removeprefix("@")
        if ("/" in word or re.search(_EXTENSION, word)) and re.fullmatch(_PATH, word.removeprefix("/")):
            yield Mention("path", number, word, word)


def _unescaped(address: str) -> str:
    if "%" not in address:
        return address
    from urllib.parse import unquote

    return unquote(address)
