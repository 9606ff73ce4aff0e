"""A check to run before parsing TOML, whose time and memory grow with the square of a dotted key's length."""

import re

from holdfast.model.limits import NESTING

_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.|(?!))*+"|'[^'\n]*+')"""
_DEEP_KEY = rf"(?m)(?:^|[{{,])[ \t]*+\[{{0,2}}+(?:[ \t]*+{_PART}[ \t]*+\.){{{NESTING}}}"


def has_deep_key(text: str) -> bool:
    """Whether a dotted key nests past the limit."""
    return text.count(".") >= NESTING and re.search(_DEEP_KEY, text) is not None
