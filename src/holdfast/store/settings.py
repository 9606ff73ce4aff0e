"""Read the settings files. A fault in one costs a warning, and the default stands in."""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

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


def settings_file(layer: Layer, repository: Repository | None, global_root: Path) -> Path | None:
    """Where a layer's file is, whether or not it exists."""
    if layer == "global":
        return global_root / CONFIG
    if repository is None:
        return None
    return safe_path(repository.root, CONFIG) if layer == "project" else repository.common_dir / "holdfast/config.toml"


def load_settings(
    repository: Repository | None, global_root: Path, warn: Callable[[str, str], None], cache: Path | None = None
) -> tuple[Settings, dict[str, Layer]]:
    """The settings in force, and the layer that set each one that is not at its default."""
    values: dict[str, Any] = {}
    origins: dict[str, Layer] = {}
    layers: tuple[Layer, ...] = ("global", "project", "local")
    for layer in layers:
        try:
            path = settings_file(layer, repository, global_root)
            found = _values_in(path, layer, warn, cache) if path else {}
        except (HoldfastError, OSError) as error:
            cause = error.message if isinstance(error, HoldfastError) else str(error)
            warn("SETTINGS_IGNORED", f"the {layer} settings are not used: {cause}")
            continue
        values |= found
        origins |= dict.fromkeys(found, layer)
    return _assembled(values), origins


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
            saved = None
    if saved:
        with suppress(OSError):
            saved.write_bytes(json.dumps({"version": version, "values": values}).encode())
    return values


def read_table(path: Path) -> dict[str, Any]:
    """A settings file's content, without its format version."""
    data = read_file(path, RECORD_BYTES)
    if data is None:
        return {}
    import tomllib

    from holdfast.formats.toml_keys import has_deep_key

    text = decode(data)
    if has_deep_key(text):
        raise HoldfastError("LIMIT_EXCEEDED", f"{path} nests more than {NESTING} levels deep", "flatten it.")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise HoldfastError("INVALID_INPUT", f"{path} is not valid TOML: {error}", "correct the file.") from None
    return check_format(table, str(path))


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
