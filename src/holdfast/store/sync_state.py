"""What `sync` keeps between runs, in `.git` where a clone cannot plant it: the user's consent, and merge bases."""

import json
from pathlib import Path
from typing import TypeVar

from holdfast.formats.payload import check_format, dump_json, load_json
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES
from holdfast.model.shape import Shape, to_json
from holdfast.model.validation import parse
from holdfast.store import durable
from holdfast.store.places import read_file

_State = TypeVar("_State", bound=Shape)


class Consent(Shape):
    """`accepted` holds addresses without their credentials. `usual` is the remote, by name or address, last used."""

    accepted: list[str] = []
    usual: str | None = None


class MergeBase(Shape):
    """The blob id of each file at the last sync. It is valid while the remote's history contains `commit`."""

    commit: str | None = None
    files: dict[str, str] = {}


class _MergeBases(Shape):
    agreed: list[MergeBase] = []


def read_consent(folder: Path) -> Consent:
    """The saved consent. A damaged file counts as none."""
    return _read(folder / "consent.json", Consent)


def save_consent(folder: Path, consent: Consent) -> None:
    """Save the consent. The caller holds the folder's lock."""
    durable.write(folder / "consent.json", dump_json({"format": 1} | consent.to_json()))


def read_merge_bases(folder: Path) -> list[MergeBase]:
    """The possible merge bases, the latest first. With a damaged file there are none, and a merge is a union."""
    return _read(folder / "agreed.json", _MergeBases).agreed


def save_merge_bases(folder: Path, bases: list[MergeBase]) -> None:
    """Save the possible merge bases."""
    durable.write(folder / "agreed.json", json.dumps({"format": 1, "agreed": to_json(bases)}).encode())


def _read(file: Path, shape: type[_State]) -> _State:
    try:
        return parse(shape, check_format(load_json(read_file(file) or b"{}", limit=BATCH_BYTES), str(file)))
    except HoldfastError as error:
        if error.code == "FORMAT_UNSUPPORTED":
            raise
        return shape()
