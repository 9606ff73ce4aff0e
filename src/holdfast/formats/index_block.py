"""The generated block of a `MEMORY.md`. Whatever stands outside its two markers is authored."""

import re

INDEX = "MEMORY.md"
ROOT_HEADING = "# Memory"
BEGIN = "<!-- holdfast:index:begin -->"
END = "<!-- holdfast:index:end -->"

_MARKER_OR_FENCE = rf"(?m)^\ufeff?(?:({BEGIN}|{END})[ \t]*\r?$| {{0,3}}(`{{3,}}+(?!.*`)|~{{3,}}))"


def is_index(path: str) -> bool:
    """Whether a path names a folder's index, in any letter case."""
    return path.rpartition("/")[2].lower() == INDEX.lower()


def markers(text: str) -> list[tuple[str, int]]:
    """Each marker that has a line to itself outside a code fence, with its offset."""
    found, fence = [], ""
    for match in re.finditer(_MARKER_OR_FENCE, text) if "holdfast:index" in text else ():
        if match[2]:
            fence = "" if fence and match[2].startswith(fence) else fence or match[2]
        elif not fence:
            found.append((match[1], match.start(1)))
    return found


def block_span(text: str) -> tuple[int, int] | None:
    """Where the block is, markers included. With a marker missing or doubled, no text counts as generated."""
    found = markers(text)
    if [marker for marker, _ in found] != [BEGIN, END]:
        return None
    return found[0][1], found[1][1] + len(END)


def authored(text: str) -> str:
    """The text without its block."""
    span = block_span(text)
    return "\n\n".join(filter(None, (text[: span[0]].rstrip(), text[span[1] :].strip()))) if span else text


def with_block(text: str, lines: list[str]) -> str | None:
    """The text with this block in place of its own, or after its end. `None` when no place is safe."""
    newline = "\r\n" if "\r\n" in text else "\n"
    block = newline.join([BEGIN, *lines, END])
    if span := block_span(text):
        return text[: span[0]] + block + text[span[1] :]
    gap = "" if not text or text.endswith(2 * newline) else newline if text.endswith("\n") else 2 * newline
    extended = text + gap + block + newline
    return extended if block_span(extended) else None
