"""What the global store and its remote last agreed on: the base of the next three-way merge."""

import json
from pathlib import Path

from holdfast.formats.payload import check_format, load_json
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES
from holdfast.model.shape import Shape, to_json
from holdfast.model.validation import parse
from holdfast.store import durable
from holdfast.store.places import read_file

_FILE = "agreed.json"


class Agreed(Shape):
    """The blob of each file, by path. It holds for as long as the remote's history has the commit."""

    commit: str | None = None
    files: dict[str, str] = {}


def read_agreed(folder: Path) -> list[Agreed]:
    """The agreements that may hold, the latest first. With a damaged file there are none, and a merge is a union."""
    try:
        fields = check_format(load_json(read_file(folder / _FILE) or b"{}", limit=BATCH_BYTES), str(folder / _FILE))
        return [parse(Agreed, each) for each in fields.get("agreed", [])]
    except HoldfastError as error:
        if error.code == "FORMAT_UNSUPPORTED":
            raise
        return []


def save_agreed(folder: Path, agreed: list[Agreed]) -> None:
    """Keep the agreements that may hold."""
    durable.write(folder / _FILE, json.dumps({"format": 1, "agreed": to_json(agreed)}).encode())
