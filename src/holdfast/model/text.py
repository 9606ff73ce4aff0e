"""Text as people save it, and as it is safe to show."""

import codecs
from json import detect_encoding

_TERMINAL_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n"}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    # No guessing: statistical detectors misread short Western files, and load more slowly than a hook may run.
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("holdfast.cp1252", _as_windows_1252)


def decode(data: bytes) -> str:
    """A file's text, with `\\n` line ends. It is UTF-8, -16 or -32, and any other byte is read as Windows-1252."""
    return unix_lines(data.decode(detect_encoding(data), "holdfast.cp1252"))


def is_legacy(data: bytes) -> bool:
    """Whether a file is not Unicode, so that `decode` is right only if it was saved as Windows-1252."""
    return detect_encoding(data) == "utf-8" and data.decode("utf-8", "ignore").encode() != data


def legacy_notice(name: str) -> str:
    """The text of the warning `LEGACY_ENCODING`."""
    return f"{name} is not UTF-8, and was read as Windows-1252; if its text is garbled, save it as UTF-8"


def lossless_codec(data: bytes, legacy: str = "cp1252") -> tuple[str, str]:
    """The encoding and error handler that give a file's bytes back unchanged. A byte order mark is read as U+FEFF."""
    name = legacy if is_legacy(data) else detect_encoding(data).removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        name += "-le" if data.startswith(b"\xff") else "-be"
    return name, "surrogateescape" if name in ("utf-8", "cp1252") else "replace"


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


def masked_line(text: str, limit: int) -> str:
    """`one_line` with secrets masked. That comes first, because a secret that is cut short is not recognized."""
    from holdfast.model.secrets import mask_secrets

    return one_line(mask_secrets(text), limit)


def printable(text: str) -> str:
    """The text with terminal control characters spelled out, so that printing it only prints."""
    return text.translate(_TERMINAL_CONTROLS)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: `1 record`, `2 records`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
