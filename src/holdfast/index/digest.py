"""The hash of the index's keys and passages."""


def digest(data: bytes) -> bytes:
    """Sixteen bytes that identify the data."""
    from hashlib import sha256  # It loads OpenSSL, which hooks do not need.

    return sha256(data).digest()[:16]
