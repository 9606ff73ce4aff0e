"""TOML that another tool wrote, read within the limit on nesting."""

import re
import tomllib
from typing import Any

from holdfast.formats.payload import check_nesting
from holdfast.formats.toml_keys import has_deep_key
from holdfast.interop.import_batch import invalid
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import NESTING


def load_toml(text: str, what: str) -> dict[str, Any]:
    """Parse TOML. `what` names the file in errors."""
    too_deep = HoldfastError("LIMIT_EXCEEDED", f"{what} nests more than {NESTING} levels deep", "flatten it.")
    if has_deep_key(text):
        raise too_deep
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        place = re.search(r"\(at line \d+, column \d+\)$", str(error))
        raise invalid(f"{what} is not valid TOML {place[0] if place else ''}".strip()) from None
    check_nesting(table, what)
    return table
