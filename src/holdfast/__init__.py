"""Memory for coding agents that lives in git.

The public API is the names below, the methods of `Holdfast` and the results that they return.
"""

import os
from typing import TYPE_CHECKING

from holdfast.model.errors import HoldfastError
from holdfast.model.version import VERSION

if TYPE_CHECKING:
    from holdfast.api import Holdfast

__all__ = ["Holdfast", "HoldfastError", "__version__", "open"]
__version__ = VERSION


def open(path: str | os.PathLike[str] = ".", *, actor: str | None = None) -> "Holdfast":
    """Open the memory of the repository that holds a folder. `actor` is `human`, `agent` or `agent:NAME`."""
    from holdfast.api import Holdfast

    return Holdfast(path, actor=actor)


def __getattr__(name: str) -> "type[Holdfast]":
    # Every command imports this package, and only Python callers should pay for loading every operation.
    if name == "Holdfast":
        from holdfast.api import Holdfast

        return Holdfast
    raise AttributeError(f"module 'holdfast' has no attribute {name!r}")
