"""Read the settings files. A fault in one costs a warning, and the default stands in.

A setting that keeps something from agents or from a log fails closed instead: it takes its strictest value.
"""

import json
import os
import re
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from holdfast.formats.payload import check_format
from holdfast.git.repository import Repository
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.fields import Field, fields, is_shape
from holdfast.model.limits import NESTING, RECORD_BYTES
from holdfast.model.paths import inside
from holdfast.model.settings import Settings, UserOnly
from holdfast.model.shape import Shape
from holdfast.model.text import decode, one_line
from holdfast.model.version import VERSION
from holdfast.store.places import read_file, safe_path
from holdfast.store.stamps import exact_stamp

Layer = Literal["project", "global", "local"]
"""Whose settings a file holds: the team's, this person's, or this person's for one clone."""

CONFIG = ".holdfast/config.toml"

_STORE = "memory.dir"
_STRICTEST: dict[str, Any] = {
    _STORE: None,
    "review": "inbox",
    "search.include": [CONFIG],  # No document is this file.
    "search.exclude": ["**"],
    "core.agent_writable": [],
    "core.read_only": ["**"],
    "hooks.trail": False,
    "usage.log": False,
}
_SIDE = r"((?:(?![<|=>]{7}).*\n)*)"
_CONFLICT = rf"(?m)^<{{7}}.*\n{_SIDE}(?:\|{{7}}.*\n{_SIDE})?={{7}}\n{_SIDE}>{{7}}.*"


class Loaded(NamedTuple):
    """The settings in force, and the layer that set each one that is not at its default."""

    settings: Settings
    origins: dict[str, Layer]
    store_is_known: bool

    @property
    def withholds_documents(self) -> bool:
        """Whether no document is searched, as happens when `include` or `exclude` cannot be read."""
        search = self.settings.search
        return bool(search.include == _STRICTEST["search.include"] or search.exclude == _STRICTEST["search.exclude"])


def settings_file(layer: Layer, repository: Repository | None, global_root: Path) -> Path | None:
    """Where a layer's file is, whether or not it exists."""
    if layer == "global":
        return global_root / CONFIG
    if repository is None:
        return None
    return safe_path(repository.root, CONFIG) if layer == "project" else repository.common_dir / "holdfast/config.toml"


def load_settings(
    repository: Repository | None, global_root: Path, warn: Callable[[str, str], None], cache: Path | None = None
) -> Loaded:
    """The settings of every layer together."""
    values: dict[str, Any] = {}
    origins: dict[str, Layer] = {}
    layers: tuple[Layer, ...] = ("global", "project", "local")
    for layer in layers:
        path = None
        try:
            path = _file_to_read(layer, repository, global_root)
            found = _values_in(path, layer, warn, cache) if path else {}
        except (HoldfastError, OSError) as error:
            cause = f"{error.message}; {error.hint}" if isinstance(error, HoldfastError) else str(error)
            found, doubtful = _salvaged(path, layer)
            warn("SETTINGS_IGNORED", f"the {layer} settings are not used{' in full' * bool(found)}: {cause}")
            found |= _closed(doubtful, warn)
        values |= found
        origins |= dict.fromkeys(found, layer)
    store_is_known = values.get(_STORE, "") is not None
    if not store_is_known:  # Its records must not pass for documents.
        del values[_STORE], origins[_STORE]
        from holdfast.model.records import FOLDERS

        values["search.exclude"] = [*values.get("search.exclude", ()), *(f"**/{name}/**" for name in FOLDERS.values())]
    return Loaded(_assembled(values), origins, store_is_known)


def _file_to_read(layer: Layer, repository: Repository | None, global_root: Path) -> Path | None:
    path = settings_file(layer, repository, global_root)
    if layer != "project" or not (path and repository and repository.may_be_sparse):
        return path
    from holdfast.store.checkout import sparse_copies

    copies = sparse_copies(repository, "settings", CONFIG)
    if os.path.lexists(path):
        return path
    if copies.fault:
        raise copies.fault
    return copies.base / CONFIG if copies.base else None


def _salvaged(path: Path | None, layer: Layer) -> tuple[dict[str, Any], list[str]]:
    """Of a file that is not valid: what both sides of its merge conflicts agree on, and the keys that are in doubt."""
    try:
        data = read_file(path, RECORD_BYTES) if path else None
    except (HoldfastError, OSError):
        data = None
    if data is None:
        return {}, [key for key in _STRICTEST if not key.startswith("search.")]
    text = re.sub(r"(?m)^[ \t]*#.*", "", decode(data))
    try:
        ours, theirs = (
            {key: checked(key, value, layer) for key, value in _flattened(_table(re.sub(_CONFLICT, side, text), ""))}
            for side in (r"\1", r"\3")
        )
    except HoldfastError:
        return {}, [key for key in _STRICTEST if re.search(rf"\b{key.rpartition('.')[2]}\b", _plain(text))]
    agreed = {key: value for key, value in ours.items() if key in theirs and theirs[key] == value}
    return agreed, [key for key in ours | theirs if key not in agreed]


def _closed(keys: list[str], warn: Callable[[str, str], None]) -> dict[str, Any]:
    """The strictest value of each setting that these keys name, also when they are misspelled or misplaced."""
    from difflib import get_close_matches

    meant = {name for key in keys for name in get_close_matches(key[:100], declared(), n=1, cutoff=0.85)}
    meant.update(name for name in _STRICTEST for key in keys if name.rpartition(".")[2] == key.rpartition(".")[2])
    closed = {key: value for key, value in _STRICTEST.items() if key in meant}
    if closed:
        warn("SETTINGS_IGNORED", f"the strictest value stands in for {', '.join(closed)} until the file is mended")
    return closed


def store_folder_at(repository: Repository, commit: str) -> str | None:
    """The folder that a commit's own settings give the store, if they name one and can be read."""
    from holdfast.git.objects import blobs

    with suppress(HoldfastError):
        for _, data in blobs(repository, [f"{commit}:{CONFIG}"], RECORD_BYTES):
            folder = dict(_flattened(_table(decode(data), CONFIG))).get(_STORE)
            return None if folder is None else str(checked(_STORE, folder, "project"))
    return None


def _values_in(path: Path, layer: Layer, warn: Callable[[str, str], None], cache: Path | None) -> dict[str, Any]:
    """A file's valid settings. Those of a file with no fault are cached, since every hook asks for them."""
    try:
        version = [VERSION, layer, exact_stamp(os.fspath(path), os.stat(path), time.time_ns())]
    except (FileNotFoundError, NotADirectoryError):
        return {}
    saved = cache / f"settings-{zlib.crc32(os.fsencode(path)):08x}.json" if cache else None
    with suppress(OSError, ValueError, TypeError, LookupError):
        if saved and (cached := json.loads(saved.read_bytes()))["version"] == version:
            return dict(cached["values"])
    values = {}
    for key, value in _flattened(read_table(path)):
        try:
            values[key] = checked(key, value, layer)
        except HoldfastError as error:
            warn("SETTINGS_IGNORED", f"{path}: {error.message}; {error.hint}")
            inner = [f"{key}.{_plain(name)}" for name in value] if isinstance(value, dict) else []
            values = _closed([key, *inner], warn) | values
            saved = None
    if saved:
        with suppress(OSError):
            saved.write_bytes(json.dumps({"version": version, "values": values}).encode())
    return values


def read_table(path: Path) -> dict[str, Any]:
    """A settings file's content, without its format version."""
    data = read_file(path, RECORD_BYTES)
    return {} if data is None else _table(decode(data), str(path))


def _table(text: str, path: str) -> dict[str, Any]:
    import tomllib

    from holdfast.formats.toml_keys import has_deep_key

    if has_deep_key(text):
        raise HoldfastError("LIMIT_EXCEEDED", f"{path} nests more than {NESTING} levels deep", "flatten it.")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "it has merge conflict markers" if re.search("(?m)^<{7}", text) else error
        raise HoldfastError("INVALID_INPUT", f"{path} is not valid TOML: {cause}", "correct the file.") from None
    return check_format(table, path)


def declared() -> dict[str, Field]:
    """Every setting, by its dotted name."""
    found = {}
    for field in fields(Settings):
        if is_shape(field.annotation):
            found.update({f"{field.name}.{inner.name}": inner for inner in fields(field.annotation)})
        else:
            found[field.name] = field
    return found


def setting_named(key: str) -> Field:
    """A setting's declaration, or an error with the nearest name."""
    known = declared()
    if key not in known:
        hint = did_you_mean(key, known) + "`holdfast config` lists the settings."
        raise HoldfastError("INVALID_INPUT", f"{one_line(key, 60)} is not a setting", hint)
    return known[key]


def checked(key: str, value: object, layer: Layer) -> Any:
    """A value that a layer may give a setting."""
    from holdfast.model.validation import parse_value

    field = setting_named(key)
    if layer == "project" and field.mark(UserOnly) is not None:
        hint = f"set it for yourself with `holdfast config {key} VALUE --scope local`."
        raise HoldfastError("NOT_PERMITTED", f"a project's settings cannot set {key}", hint)
    value = parse_value(field.annotation, value, key, python_names=True, hint="`holdfast config` shows the default.")
    return inside(value, key) if key == "memory.dir" else value


def _flattened(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for spelled, value in table.items():
        name = _plain(spelled)
        if isinstance(value, dict) and isinstance(Settings.defaults.get(name), Shape):
            yield from ((f"{name}.{_plain(inner)}", item) for inner, item in value.items())
        else:
            yield name, value


def _plain(key: str) -> str:
    return key.lower().replace("-", "_")


def _assembled(values: Mapping[str, Any]) -> Settings:
    settings = Settings()
    for key, value in values.items():
        table, _, name = key.partition(".")
        settings = settings.replace(**{table: getattr(settings, table).replace(**{name: value}) if name else value})
    return settings
