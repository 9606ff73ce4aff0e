"""Show the settings and where each comes from, or change one.

The team's settings are in `.holdfast/config.toml`. Your own, for every project or for this clone, are not shared.
`search.model` is your own unless `--scope` says otherwise.
"""

import json
from typing import Annotated, Any

from holdfast.formats.settings_text import parse_value, with_setting
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Flag, Positional, Result, WriteRequest
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.shape import Doc, Shape, to_json
from holdfast.model.text import decode
from holdfast.ops.operation import Effect, operation
from holdfast.store import durable
from holdfast.store.places import read_file
from holdfast.store.settings import CONFIG, Layer, checked, declared, read_table, setting_named, settings_file
from holdfast.workspace import Workspace


class Config(WriteRequest):
    key: Annotated[str | None, Positional(), Doc("A setting, such as `core.refresh`.")] = None
    value: Annotated[
        str | bool | int | float | list[str] | None, Positional(), Flag(), Doc("Its new value, as text or as TOML.")
    ] = None
    unset: Annotated[bool, Doc("Remove the setting from the file.")] = False
    scope: Annotated[
        Layer | None, Doc("Write for the team (the default), for you in this clone (local), or for you everywhere.")
    ] = None


class Setting(Shape):
    key: str
    value: Any
    origin: Annotated[str, Doc("default, global, project or local.")]
    description: str


class Configured(Result):
    settings: list[Setting]
    path: Annotated[str | None, Doc("The file that was changed.")] = None
    dry_run: bool = False

    def text(self) -> str:
        lines = [
            f"- `{each.key} = {json.dumps(each.value, ensure_ascii=False)}` ({each.origin}): {each.description}"
            for each in self.settings
        ]
        if self.path:
            lines.append(f"\n{'Would change' if self.dry_run else 'Changed'} `{self.path}`.")
        return "\n".join(lines)


@operation(effect=Effect.WRITE, example="holdfast config review merge")
def config(workspace: Workspace, request: Config) -> Configured:
    keys = list(declared())
    if request.key is None:
        if request.unset or request.value is not None:
            raise HoldfastError("INVALID_INPUT", "key is missing", "name the setting to change.")
        return Configured([_setting(workspace, key) for key in keys])
    if request.value is None and not request.unset:
        in_table = [key for key in keys if key.startswith(request.key + ".")]
        return Configured([_setting(workspace, key) for key in in_table or [request.key]])
    return _change(workspace, request.key, request)


def _setting(workspace: Workspace, key: str) -> Setting:
    description = setting_named(key).doc
    value: Any = workspace.settings
    for name in key.split("."):
        value = getattr(value, name)
    return Setting(key, to_json(value), workspace.setting_origins.get(key, "default"), description)


def _change(workspace: Workspace, key: str, request: Config) -> Configured:
    if workspace.actor.is_agent:
        raise HoldfastError("NOT_PERMITTED", "only a person may change a setting", "ask one to run the command.")
    kinds = setting_named(key).kinds
    # A model that the project's file names is not fetched, so the person who chooses one would not get it.
    scope = request.scope or ("local" if key == "search.model" else "project")
    value = None if request.unset else to_json(checked(key, parse_value(request.value, kinds), scope))
    refuse_secrets(value, key)
    repository = workspace.found_repository if scope == "global" else workspace.repository
    path = settings_file(scope, repository, workspace.global_root)
    assert path is not None
    with workspace.writing("config") as change:
        read_table(path)  # A file that is damaged, or from a later version, is not rewritten.
        before = read_file(path)
        after = with_setting(decode(before or b"format = 1\n"), key, value, crlf=b"\r" in (before or b""))
        if scope == "project":
            change.write("project", CONFIG, after, based_on=before)
        elif not change.dry_run:
            durable.write(path, after)
    shown = _setting(Workspace(workspace.cwd, workspace.actor), key)
    if workspace.dry_run and value is not None:
        shown = shown.replace(value=value, origin=scope)
    elif value is not None and shown.origin != scope:
        workspace.warn("SETTING_OVERRIDDEN", f"the {shown.origin} settings also set {key}, and they win")
    return Configured([shown], workspace.shown(path), workspace.dry_run)
