"""The hash of the index's keys and passages."""

import sys

# Python's own SHA-256, as `random` takes it: importing `hashlib` loads OpenSSL, a quarter of a start-up.
try:
    sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256


def digest(data: bytes) -> bytes:
    """Sixteen bytes that stand for the data."""
    return bytes(sha256(data).digest()[:16])
