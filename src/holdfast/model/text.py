"""Text as people save it, and as it is safe to show."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_TERMINAL_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n"}


def encoding_of(data: bytes) -> str:
    """The codec that a text file was most likely saved with."""
    for mark, name in _MARKS:
        if data.startswith(mark):
            return name
    head = data[:256]
    if b"\0" in head:
        # UTF-16 with no mark: Latin text has a zero in every other byte.
        even, odd = head[0::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) // 4 > 4 * min(even, odd):
            return "utf-16-be" if even > odd else "utf-16-le"
    if data.isascii():
        return "utf-8"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        # A few broken bytes among well-formed multi-byte characters are damaged UTF-8, not another encoding.
        lenient = data.decode("utf-8", "replace")
        broken = lenient.count("\ufffd")
        intact = len(lenient) - len(lenient.encode("ascii", "ignore")) - broken
        return "utf-8" if intact > broken else "cp1252"
    return "utf-8"


def decode(data: bytes) -> str:
    """A file's text, whatever its encoding, with `\\n` line ends. Never fails."""
    return unix_lines(data.decode(encoding_of(data), "replace"))


def unix_lines(text: str) -> str:
    """The text with `\\n` for every line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def folded(text: str) -> str:
    """The form in which two texts are compared: equal up to case, spacing and Unicode composition."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    return " ".join(text.casefold().split())


def one_line(text: str, limit: int | None = None) -> str:
    """The text on one line, cut at `limit` characters and then ended with `...`."""
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else line[:limit].rstrip() + "..."


def printable(text: str) -> str:
    """The text with terminal control characters spelled out, so that printing it only prints."""
    return text.translate(_TERMINAL_CONTROLS)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: `1 record`, `2 records`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
