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


class MergeBase(Shape):
    """The blob id of each file at the last sync. It is valid while the remote's history contains `commit`."""

    commit: str | None = None
    files: dict[str, str] = {}


def read_merge_bases(folder: Path) -> list[MergeBase]:
    """The possible merge bases, the latest first. With a damaged file there are none, and a merge is a union."""
    try:
        fields = check_format(load_json(read_file(folder / _FILE) or b"{}", limit=BATCH_BYTES), str(folder / _FILE))
        return [parse(MergeBase, each) for each in fields.get("agreed", [])]
    except HoldfastError as error:
        if error.code == "FORMAT_UNSUPPORTED":
            raise
        return []


def save_merge_bases(folder: Path, agreed: list[MergeBase]) -> None:
    """Save the possible merge bases."""
    durable.write(folder / _FILE, json.dumps({"format": 1, "agreed": to_json(agreed)}).encode())
