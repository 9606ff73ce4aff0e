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
# Claude Code cuts a hook's output at 10,000 characters, and Codex at 2,500 tokens of four bytes each. The
# other hosts state no cap, and get the same, so that no hook floods a context.
OUTPUT_BYTES = 9_500
# Core memory of this size leaves room for the frame and the current thread.
CORE_BYTES = 6_000


def size_text(size: int) -> str:
    """A limit as the docs spell it, such as `64 KiB`."""
    return f"{size // MIB} MiB" if size >= MIB else f"{size // KIB} KiB"
