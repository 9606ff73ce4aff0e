"""The command lines that a host is given, and how to recognise them in its settings."""

import os
import re
import sys

from holdfast.hosts.parts import NAME

_ARGUMENTS = r"([a-z]+(?: --user| </dev/null)?)"


def posix_hook(program: str, arguments: str) -> str:
    """A `sh` command that runs the hook, and succeeds in silence on a machine without the program."""
    import shlex

    quoted = shlex.quote(program)
    return f"command -v {quoted} >/dev/null 2>&1 && {quoted} hook {arguments} || true"


def powershell_hook(program: str, arguments: str) -> str:
    """The same for PowerShell."""
    quoted = "'" + program.replace("'", "''") + "'"
    return f"if (Get-Command {quoted} -ErrorAction Ignore) {{ & {quoted} hook {arguments} }}; exit 0"


def runs_hook(command: str) -> bool:
    """Whether a command runs Holdfast's hook, be it written by `install` or by hand."""
    return re.search(rf"\b{NAME}(\.exe)?['\"]? +hook\b", command, re.IGNORECASE) is not None


def hook_program(command: str) -> str | None:
    """The program in a command that `install` wrote, or `None` for any other command."""
    import shlex

    if len(command) > 4096:
        return None
    if found := re.fullmatch(rf"command -v (.+?) >/dev/null 2>&1 && .+ hook {_ARGUMENTS} \|\| true", command):
        try:
            program, write = " ".join(shlex.split(found[1])), posix_hook
        except ValueError:
            return None
    elif found := re.fullmatch(rf"if \(Get-Command '(.+?)' -ErrorAction .+ hook {_ARGUMENTS} }}; exit 0", command):
        program, write = found[1].replace("''", "'"), powershell_hook
    else:
        return None
    return program if is_program(program) and write(program, found[2]) == command else None


def is_program(path: str) -> bool:
    """Whether a name or a path is that of Holdfast's program."""
    return re.split(r"[/\\]", path)[-1].lower() in (NAME, NAME + ".exe")


def running_program() -> str:
    """The full path of this installation's program, by its name on PATH if that leads to it."""
    import shutil
    import sysconfig

    on_path = shutil.which(NAME)
    beside = shutil.which(NAME, path=os.pathsep.join([sysconfig.get_path("scripts"), os.path.dirname(sys.argv[0])]))
    if on_path and beside and os.path.samefile(on_path, beside):
        beside = on_path
    found = beside or on_path
    return os.path.abspath(found) if found else NAME
