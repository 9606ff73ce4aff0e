"""Which reader understands which file. A reader is imported when a file of its language is first parsed."""

from typing import TYPE_CHECKING

from holdfast.anchors.file_types import language_of, type_of
from holdfast.anchors.fingerprint import VERSION

if TYPE_CHECKING:
    from holdfast.anchors.outline import Outline

PARSE_BYTES = 4 * 1024 * 1024


def read_outline(path: str, source: bytes, version: int = VERSION) -> "Outline | None":
    """The outline of a file, or None when only passages can be anchored in it."""
    from importlib import import_module

    language = language_of(path, source, version)
    # Most of a large notebook is its outputs, which are not parsed.
    if language is None or (len(source) > PARSE_BYTES and language != "notebook"):
        return None
    outline: Outline | None = import_module(f"{__name__}.{language}").read(source, type_of(path, source, version))
    if outline:
        outline.version = version
    return outline
