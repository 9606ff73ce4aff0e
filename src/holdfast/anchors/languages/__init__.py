"""Which reader understands which file. A reader is imported when a file of its language is first parsed."""

from typing import TYPE_CHECKING

from holdfast.anchors.file_types import extension_of, language_of

if TYPE_CHECKING:
    from holdfast.anchors.outline import Outline

PARSE_BYTES = 4 * 1024 * 1024


def read_outline(path: str, source: bytes) -> "Outline | None":
    """The outline of a file, or None when only passages can be anchored in it."""
    from importlib import import_module

    language = language_of(path)
    if language is None or len(source) > PARSE_BYTES:
        return None
    outline: Outline | None = import_module(f"{__name__}.{language}").read(source, extension_of(path))
    return outline
