"""The remotes that a person has agreed to sync with. It is kept in `.git`, where a clone cannot plant it."""

from pathlib import Path

from holdfast.formats.payload import check_format, dump_json, load_json
from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape
from holdfast.model.validation import parse
from holdfast.store import durable
from holdfast.store.places import read_file

_FILE = "consent.json"


class Consent(Shape):
    """`accepted` holds addresses without their credentials. `usual` is the remote, by name or address, last used."""

    accepted: list[str] = []
    usual: str | None = None


def read_consent(folder: Path) -> Consent:
    """The saved consent. A damaged file counts as none."""
    try:
        fields = check_format(load_json(read_file(folder / _FILE) or b"{}"), str(folder / _FILE))
        return parse(Consent, {key: value for key, value in fields.items() if key != "format"})
    except HoldfastError as error:
        if error.code == "FORMAT_UNSUPPORTED":
            raise
        return Consent()


def save_consent(folder: Path, consent: Consent) -> None:
    """Save the consent. The caller holds the folder's lock."""
    durable.write(folder / _FILE, dump_json({"format": 1} | consent.to_json()))
