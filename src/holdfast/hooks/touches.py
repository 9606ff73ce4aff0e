"""Which files a tool call read or edited, or a prompt attached. Hosts name their tools and arguments alike."""

import os
import re
from collections.abc import Iterator
from typing import Any

from holdfast.hooks.patches import patched_files

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path")
_LIST_KEYS = ("paths", "include", "files", "replacements")
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory", "cwd")
_SHELL_WORDS = ("bash", "shell", "terminal", "exec_command")
_EDIT_WORDS = ("edit", "write", "replace", "patch", "create_file", "createfile", "delete")
_READ_WORDS = ("read", "view")
_DEVICES = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty")
_MOST_MENTIONS = 50


def touched_files(tool: str, arguments: dict[str, Any], cwd: str) -> dict[str, bool]:
    """The absolute paths that a call names, each with whether it was edited."""
    name = tool.lower()
    if name.startswith("mcp"):
        return {}
    touches: dict[str, bool] = {}
    for path, edited in _touches(name, arguments, cwd):
        if _is_path(path) and path not in _DEVICES:
            absolute = os.path.normpath(os.path.join(cwd, path))
            touches[absolute] = edited or touches.get(absolute, False)
    return touches


def mentioned_files(prompt: str, cwd: str) -> dict[str, bool]:
    """The files that a prompt attaches with `@path`. A host reads them without a tool call."""
    mentions = re.findall(r'(?<![^\s(])@(?:"([^"\n]++)"|((?:\\ |[^\s#:]|(?!))++))', prompt)[:_MOST_MENTIONS]
    paths = (quoted or bare.replace("\\ ", " ").rstrip(".,;!?)") for quoted, bare in mentions)
    return {os.path.normpath(os.path.join(cwd, path)): False for path in paths if _is_path(path)}


def shell_command(tool: str, arguments: dict[str, Any]) -> str:
    """The command line of a call, if the tool is a shell."""
    name = tool.lower()
    is_shell = not name.startswith("mcp") and any(word in name for word in _SHELL_WORDS)
    return _command(arguments.get("command") or arguments.get("cmd")) if is_shell else ""


def working_folders(tool: str, arguments: dict[str, Any], cwd: str) -> list[str]:
    """The folders that a shell call runs commands in, the last one first."""
    from holdfast.hooks.shell import visited_folders

    start = os.path.join(cwd, next(_texts(arguments, _FOLDER_KEYS), ""))
    return list(filter(_is_path, visited_folders(shell_command(tool, arguments), start)))[::-1]


def _is_path(text: str) -> bool:
    try:
        return bool(text) and b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False


def _touches(name: str, arguments: dict[str, Any], cwd: str) -> Iterator[tuple[str, bool]]:
    if any(word in name for word in _SHELL_WORDS):
        from holdfast.hooks.shell import shell_touches

        folder = os.path.join(cwd, next(_texts(arguments, _FOLDER_KEYS), ""))
        yield from shell_touches(_command(arguments.get("command") or arguments.get("cmd")), folder)
    elif any(word in name for word in _EDIT_WORDS):
        yield from ((path, True) for path in _named_files(arguments))
        yield from ((path, True) for patch in _texts(arguments, _PATCH_KEYS) for path in patched_files(patch))
    elif any(word in name for word in _READ_WORDS):
        yield from ((path, False) for path in _named_files(arguments))


def _named_files(arguments: dict[str, Any]) -> Iterator[str]:
    yield from _texts(arguments, _PATH_KEYS)
    for key in _LIST_KEYS:
        items = arguments.get(key)
        for item in items if isinstance(items, list) else ():
            if isinstance(item, str):
                yield item
            elif isinstance(item, dict):
                yield from _texts(item, _PATH_KEYS)


def _texts(arguments: dict[str, Any], keys: tuple[str, ...]) -> Iterator[str]:
    return (value for key in keys if isinstance(value := arguments.get(key), str))


def _command(command: object) -> str:
    if isinstance(command, list):
        import shlex

        return shlex.join(str(word) for word in command)
    return command if isinstance(command, str) else ""
