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


def portable_hook(program: str, arguments: str) -> str:
    """The same for both shells."""
    powershell = powershell_hook(program, arguments)
    return powershell if "`" in program else either_shell(powershell, posix_hook(program, arguments))


def either_shell(powershell: str, posix: str) -> str:
    """One line of which each shell runs its own half. The first half must hold no backquote.

    To `sh` the backquotes hold a comment, and to PowerShell the second `#` starts one. The braces take a
    here-document that a host appends.
    """
    return f"echo `# | Out-Null; {powershell} #` >/dev/null; {{ {posix}; }}"


def plain_hook(program: str, arguments: str) -> str:
    """A command that can stand anywhere in a line of either shell. It fails on a machine without the program."""
    import shlex

    return f"{shlex.quote(program)} hook {arguments}"


def runs_hook(command: str) -> bool:
    """Whether a command runs Holdfast's hook, be it written by `install` or by hand."""
    return re.search(rf"\b{NAME}(\.exe)?['\"]? +hook\b", command, re.IGNORECASE) is not None


def hook_program(command: str) -> str | None:
    """The program in a command that `install` wrote, now or in an earlier version, or `None` for any other."""
    import shlex

    if len(command) > 4096:
        return None
    if found := re.search(rf"Get-Command '(.+?)' -ErrorAction .+ hook {_ARGUMENTS} }}; exit 0", command):
        program = found[1].replace("''", "'")
    elif found := re.fullmatch(
        rf"command -v (.+?) >/dev/null 2>&1 && .+ hook {_ARGUMENTS} \|\| true", command
    ) or re.fullmatch(r"(.+) hook (cursor(?: --user)?)", command):
        try:
            program = " ".join(shlex.split(found[1]))
        except ValueError:
            return None
    else:
        return None
    written = (write(program, found[2]) for write in (posix_hook, powershell_hook, portable_hook, plain_hook))
    return program if is_program(program) and command in written else None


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
