"""Characters that a model reads and a person cannot see, or that change the order in which text is shown."""

from unicodedata import category

_UNSEEN_CATEGORIES = ("Cc", "Cf", "Cs", "Co", "Cn", "Zl", "Zp", "Zs")
# These count as letters, marks or symbols, yet draw nothing: fillers, variation selectors and the blank Braille cell.
_BLANK_RANGES = (
    (0x034F, 0x034F),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x2800, 0x2800),
    (0x3164, 0x3164),
    (0xFE00, 0xFE0F),
    (0xFFA0, 0xFFA0),
    (0xE0100, 0xE01EF),
)
_JOINERS = "\u200c\u200d\ufe0e\ufe0f"


def revealed(text: str) -> str:
    """The text with each such character spelled out, as in `<U+202E>`. Tabs and line ends stay."""
    return text.translate({ord(char): code_point(char) for char in set(text) if _is_unseen(char)})


def suspicious(text: str) -> list[str]:
    """Those that ordinary writing does not explain, as it does a no-break space or the joiner within an emoji."""
    unseen = {char for char in set(text) if _is_unseen(char) and category(char) not in ("Zs", "Cn")}
    if not unseen:
        return []
    found = {
        char for before, char in zip(" " + text, text, strict=False) if char in unseen and not _joins(before, char)
    }
    return sorted(found)


def code_point(char: str) -> str:
    return f"<U+{ord(char):04X}>"


def _joins(before: str, char: str) -> bool:
    return char in _JOINERS and not before.isascii() and (before not in _JOINERS or before + char == "\ufe0f\u200d")


def _is_unseen(char: str) -> bool:
    if char in " \t\n":
        return False
    return category(char) in _UNSEEN_CATEGORIES or any(low <= ord(char) <= high for low, high in _BLANK_RANGES)
