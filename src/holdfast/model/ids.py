"""Random ids, so that branches and machines never collide."""

import os

# Crockford's alphabet: no letters that are mistaken for digits.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"


def random_id(length: int = 10) -> str:
    """A new id. It starts with a letter, so that no tool reads it as a number."""
    first, *rest = os.urandom(length)
    return _ALPHABET[10 + first % 22] + "".join(_ALPHABET[byte % 32] for byte in rest)
