"""The one function that runs git."""

import os
from collections.abc import Mapping
from pathlib import Path

from holdfast.model.errors import HoldfastError

# A git hook exports these, and they would point every command at the caller's repository and index.
_INHERITED = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
)
_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# A partial clone would otherwise fetch a missing blob in the middle of a read.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class GitError(HoldfastError):
    """Git ran and failed. `said` is what it wrote to stderr."""

    def __init__(self, verb: str, status: int, said: str) -> None:
        hint = "run `git status` in the repository and mend what it reports, then try again."
        super().__init__("IO_ERROR", f"git {verb} failed: {' '.join(said.split())[:400] or status}", hint)
        self.status = status
        self.said = said


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
    network: bool = False,
    timeout: float | None = None,
) -> bytes:
    """What git prints. It never prompts, reads our stdin, refreshes the index or, unless told, reaches a host."""
    import subprocess

    verb = next((word for word in arguments if not word.startswith("-") and "=" not in word), "")
    try:
        process = subprocess.Popen(
            [_program(), "-C", os.fspath(folder), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=git_environment(network=network) | dict(environment or {}),
        )
    except FileNotFoundError:
        raise _no_git() from None
    with process:
        try:
            printed, said = process.communicate(stdin, timeout)
        except BaseException as error:
            from holdfast.git.stopping import stop

            stop(process)
            if isinstance(error, subprocess.TimeoutExpired):
                raise GitError(verb, -1, f"no answer in {timeout:g} seconds") from None
            raise
    if process.returncode:
        raise GitError(verb, process.returncode, said.decode("utf-8", "replace"))
    return printed


def git_line(folder: Path, *arguments: str) -> str | None:
    """The one line that git prints, or `None` when it fails or prints nothing."""
    try:
        return git(folder, *arguments).decode("utf-8", "replace").strip() or None
    except GitError:
        return None


def git_environment(*, network: bool = False) -> dict[str, str]:
    """The environment that git runs in."""
    kept = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return kept | _QUIET if network else kept | _QUIET | _OFFLINE


def names(output: bytes) -> list[str]:
    """The fields of `-z` output. Bytes that are not UTF-8 survive the trip back to git or the file system."""
    return output.decode("utf-8", "surrogateescape").split("\0")[:-1]


def _no_git() -> HoldfastError:
    return HoldfastError("IO_ERROR", "git is not on PATH", "install git, or add it to PATH.")


def _program() -> str:
    if os.name != "nt":
        return "git"
    # Windows looks in the current folder first, where a cloned repository could have put a git.exe.
    found = (Path(folder, "git.exe") for folder in os.get_exec_path() if os.path.isabs(folder))
    program = next((path for path in found if path.is_file()), None)
    if program is None:
        raise FileNotFoundError
    return os.fspath(program)
