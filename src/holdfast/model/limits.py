"""The stated limits. Each is checked before the work that it bounds."""

KIB = 1024
MIB = 1024 * KIB

PAYLOAD_BYTES = 1 * MIB
BATCH_BYTES = 64 * MIB
RECORD_BYTES = 64 * KIB
DOCUMENT_BYTES = 2 * MIB
QUERY_BYTES = 8 * KIB
NESTING = 32
JSON_VALUES = 4_000_000


def size_text(size: int) -> str:
    """A limit as the docs spell it, such as `64 KiB`."""
    return f"{size // MIB} MiB" if size >= MIB else f"{size // KIB} KiB"
