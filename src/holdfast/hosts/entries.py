"""Holdfast's hooks and MCP server as entries in a host's JSON or TOML settings."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from holdfast.formats import jsonc
from holdfast.formats.toml_keys import has_deep_key
from holdfast.hosts.commands import hook_program, is_program, runs_hook
from holdfast.hosts.parts import NAME, Kept, Part, appended, unreadable, without_last_blank_line

Entry = dict[str, Any]
_OWN_SERVER = f'it has a "{NAME}" server with settings of its own'


class _JsonPart(Part):
    """`heading` holds the keys that the host expects at the top of any such file. A file with only those is empty."""

    def __init__(self, path: Path, heading: Entry | None) -> None:
        super().__init__(path)
        self._heading = heading or {}

    def _started(self, text: str) -> str:
        return appended(text, json.dumps(self._heading, indent=2) + "\n") if jsonc.is_blank(text) else text

    def _without(self, text: str, places: list[Any]) -> str:
        for place in reversed(places):
            text = _prune(text, place)
        return (
            "" if places and "".join(text.split()) in ("{}", json.dumps(self._heading, separators=(",", ":"))) else text
        )


class JsonHooks(_JsonPart):
    """One entry under each event in `hooks`. It is a handler, or a group of handlers under `hooks` again."""

    def __init__(self, path: Path, entries: dict[str, Entry], heading: Entry | None = None) -> None:
        super().__init__(path, heading)
        self._entries = entries

    def add(self, text: str) -> str:
        text = self._started(text)
        for event, entry in self._entries.items():
            wanted = entry["hooks"][0] if "hooks" in entry else entry
            for place, command in reversed(list(self._handlers(text, event))):
                if hook_program(command):
                    text = self._updated(text, place, wanted)
            if not any(self._handlers(text, event)):
                text = jsonc.insert(_ensure(self.path, text, ["hooks", event], []), ["hooks", event], None, entry)
        return text

    def remove(self, text: str) -> str:
        return self._without(text, [place for place, command in self._handlers(text) if hook_program(command)])

    def commands(self, text: str) -> list[str]:
        return list(dict.fromkeys(command for _, command in self._handlers(text)))

    def events(self, text: str) -> list[str]:
        """The events at which the text runs Holdfast's hook."""
        return [str(place[1]) for place, _ in self._handlers(text)]

    def _updated(self, text: str, place: list[str | int], wanted: Entry) -> str:
        """A handler with today's commands and keys. Its place, and a time-out or matcher of the user's, stay."""
        handler: Any = _read(self.path, text)
        for step in place:
            handler = handler[step]
        for key, value in wanted.items():
            if key in handler and (handler[key] == value or not hook_program(str(handler[key]))):
                continue
            text = jsonc.insert(jsonc.remove(text, [*place, key]) if key in handler else text, place, key, value)
        return text

    def _handlers(self, text: str, only: str | None = None) -> Iterator[tuple[list[str | int], str]]:
        events = _read(self.path, text).get("hooks")
        for event, entries in events.items() if isinstance(events, dict) else ():
            for index, entry in _objects(entries if only in (None, event) else None):
                group = [(["hooks", at], handler) for at, handler in _objects(entry.get("hooks"))]
                for below, handler in group or [([], entry)]:
                    if runs_hook(command := str(handler.get("command"))):
                        yield ["hooks", event, index, *below], command  # type: ignore[list-item]


class JsonServer(_JsonPart):
    """The entry named `holdfast` in a table of MCP servers."""

    def __init__(self, path: Path, table: str, entry: Entry, heading: Entry | None = None) -> None:
        super().__init__(path, heading)
        self._table = table
        self._entry = entry

    def add(self, text: str) -> str:
        present = self._present(text)
        if present == self._entry:
            return text
        if present is not None:
            if not _is_written(present, self._entry):
                raise Kept(_OWN_SERVER)
            text = jsonc.remove(text, [self._table, NAME])
        return jsonc.insert(
            _ensure(self.path, self._started(text), [self._table], {}), [self._table], NAME, self._entry
        )

    def remove(self, text: str) -> str:
        return self._without(text, [[self._table, NAME]]) if _is_written(self._present(text), self._entry) else text

    def server(self, text: str) -> list[str] | None:
        return _command_line(self._present(text))

    def _present(self, text: str) -> object:
        table = _read(self.path, text).get(self._table)
        return table.get(NAME) if isinstance(table, dict) else None


class TomlServer(Part):
    """The table `[mcp_servers.holdfast]`, at the end of the file so that no comment is parted from its table."""

    _TABLE = rf"(?m)^\[mcp_servers\.{NAME}\]\r?\n(?:\w+ = .*(?:\n|\Z))+"

    def __init__(self, path: Path, entry: Entry, *earlier: Entry) -> None:
        """`earlier` holds the entries that earlier versions wrote."""
        super().__init__(path)
        self._entry = entry
        self._written = (entry, *earlier)

    def add(self, text: str) -> str:
        import tomlkit

        present = self._servers(text).get(NAME)
        if present == self._entry:
            return text
        if present is not None and not self._is_ours(present):
            raise Kept(_OWN_SERVER)
        text = self.remove(text)
        added = appended(text, f"[mcp_servers.{NAME}]\n{tomlkit.dumps(self._entry)}")
        if _is_toml(added):
            return added
        # The user's `mcp_servers` is an inline table, which no later table may extend.
        document: Any = tomlkit.parse(text)
        document["mcp_servers"][NAME] = self._entry
        return tomlkit.dumps(document)

    def remove(self, text: str) -> str:
        import tomlkit

        servers = self._servers(text)
        if not self._is_ours(servers.pop(NAME, None)):
            return text
        if found := re.search(self._TABLE, text):
            rest = without_last_blank_line(text[: found.start()]) + text[found.end() :]
            if _is_toml(rest) and self._servers(rest) == servers:
                return rest
        document: Any = tomlkit.parse(text)
        del document["mcp_servers"][NAME]
        return tomlkit.dumps(document)

    def server(self, text: str) -> list[str] | None:
        return _command_line(self._servers(text).get(NAME))

    def _is_ours(self, present: object) -> bool:
        return any(_is_written(present, entry) for entry in self._written)

    def _servers(self, text: str) -> Entry:
        import tomllib

        if has_deep_key(text):
            raise unreadable(self.path, "a key is nested too deeply")
        try:
            servers = tomllib.loads(text.removeprefix("\ufeff")).get("mcp_servers", {})
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise unreadable(self.path, str(error)) from None
        if not isinstance(servers, dict):
            raise unreadable(self.path, "mcp_servers is not a table")
        return servers


def _is_toml(text: str) -> bool:
    import tomllib

    try:
        tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError:
        return False
    return True


def _command_line(entry: object) -> list[str] | None:
    if not isinstance(entry, dict) or not entry.get("command"):
        return None
    words = [entry["command"], entry.get("args", [])]
    return [str(word) for part in words for word in (part if isinstance(part, list) else [part])]


def _is_written(present: object, wanted: Entry) -> bool:
    """Whether a server's entry is the one that `install` writes, wherever the program was at the time."""
    line, wanted_line = _command_line(present), _command_line(wanted)
    if not (isinstance(present, dict) and line and wanted_line):
        return False
    rest = [{key: value for key, value in entry.items() if key != "command"} for entry in (present, wanted)]
    return is_program(line[0]) and line[1:] == wanted_line[1:] and rest[0] == rest[1]


def _objects(items: object) -> list[tuple[int, Entry]]:
    return [(at, item) for at, item in enumerate(items) if isinstance(item, dict)] if isinstance(items, list) else []


def _read(path: Path, text: str) -> Entry:
    try:
        value = {} if jsonc.is_blank(text) else jsonc.read(text)
    except json.JSONDecodeError as error:
        raise unreadable(path, f"line {error.lineno}: {error.msg}") from None
    if not isinstance(value, dict):
        raise unreadable(path, "the settings are not a JSON object")
    return value


def _ensure(path: Path, text: str, keys: list[str], default: Any) -> str:
    """The text with a value of the default's type at the end of these keys."""
    value = _read(path, text)
    for depth, key in enumerate(keys):
        wanted = default if depth == len(keys) - 1 else {}
        if key not in value:
            text = jsonc.insert(text, keys[:depth], key, wanted)
        value = value.get(key, wanted)
        if type(value) is not type(wanted):
            raise unreadable(path, f"{'.'.join(keys[: depth + 1])} should look like {json.dumps(wanted)}")
    return text


def _prune(text: str, place: jsonc.Place) -> str:
    """The text without a value, and without the containers that held nothing else."""
    text, place = jsonc.remove(text, place), place[:-1]
    if len(place) == 4 and jsonc.is_bare(text, place):  # A group's matcher means nothing without its handlers.
        text, place = jsonc.remove(text, place[:-1]), place[:-2]
    while place and jsonc.is_bare(text, place):
        text, place = jsonc.remove(text, place), place[:-1]
    return text
