"""The finding for a mention that is dead."""

from typing import Literal

from holdfast.formats.mentions import Mention
from holdfast.model.references import DeadReference


def dead(path: str, mention: Mention, commit: str | None, now: str | None, replacement: str | None) -> DeadReference:
    """The finding for a mention in the document at `path`."""
    kind: Literal["file", "symbol", "script"] = "file"
    if mention.kind == "symbol" or mention.kind == "script":
        kind = mention.kind
    return DeadReference(path, mention.line, mention.text, "moved" if now else "gone", now, commit, kind, replacement)
