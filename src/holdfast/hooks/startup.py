"""Start-up work that a hook's process can do without."""

import sys
from types import ModuleType

_URLS = "urllib.parse"


def import_pathlib_without_urls() -> None:
    """Before Python 3.13, `pathlib` imports a URL parser for `as_uri` alone, at a twentieth of a hook's time."""
    if sys.version_info < (3, 13) and _URLS not in sys.modules:
        sys.modules[_URLS] = stand_in = ModuleType(_URLS)
        vars(stand_in)["quote_from_bytes"] = _quoted
        try:
            import pathlib  # noqa: F401
        finally:
            del sys.modules[_URLS]


def _quoted(path: bytes) -> str:
    return "".join(chr(byte) if bytes([byte]).isalnum() or byte in b"/_.-~" else f"%{byte:02X}" for byte in path)
