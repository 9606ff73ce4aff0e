"""How many tokens a text costs a model, with no tokenizer, erring high."""

import re

# Tokenizers keep common words whole, but cut identifiers, hashes and numbers into short pieces.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,4}|[A-Z]{1,2}|[0-9]{1,2}| {2,4}|[\x00-\x1f!-\x7f]")


def estimate(text: str) -> int:
    """An upper estimate of the tokens in a text. Two texts joined never cost more than the two apart."""
    # A character outside ASCII costs one token less than its bytes: one for é, two for 缓, three for an emoji.
    wide = 0 if text.isascii() else len(text.encode("utf-8", "replace")) - len(text)
    return max(_PIECE.subn("", text)[1] + wide, -(-len(text) // 4))


def clipped(text: str, budget: int) -> str:
    """As much of the start of a text as a budget allows, ended with `...` if it is cut."""
    if len(text) <= 4 * budget and estimate(text) <= budget:
        return text
    low, high = 0, min(len(text), 4 * budget)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if estimate(text[:middle]) + 3 <= budget else (low, middle - 1)
    return text[:low].rstrip() + "..." if low else ""
