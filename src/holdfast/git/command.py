"""The one function that runs git."""

import os
import re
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
MINIMUM = (2, 29)
"""The oldest git that has every option used here."""
_BAD_USAGE = 129


class GitError(HoldfastError):
    """Git ran and failed. `said` is what it wrote to stderr."""

    def __init__(self, verb: str, status: int, said: str) -> None:
        hint = "run `git status` in the repository and mend what it reports, then try again."
        message = f"git {verb} failed: {' '.join(said.split())[:400] or status}"
        if "promisor remote" in said or "lazy fetching" in said:
            message = f"this partial clone lacks an object that git {verb} needs, and Holdfast fetches none"
            hint = "have git fetch it, as `git log --patch -- PATH` does, or use a full clone."
        elif status == _BAD_USAGE and (outdated := outdated_git()):
            message, hint = outdated.message, outdated.hint
        super().__init__("IO_ERROR", message, hint)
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

    if network and (outdated := outdated_git()):  # Its failure would be taken for the remote's.
        raise outdated
    verb = next((word for word in arguments if not word.startswith("-") and "=" not in word), "")
    try:
        process = subprocess.Popen(
            [_program(), "-C", os.fspath(folder), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=git_environment(network=network) | _pointing_at(folder) | dict(environment or {}),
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
        return git(folder, *arguments).decode("utf-8", "backslashreplace").strip() or None
    except GitError:
        return None


def git_environment(*, network: bool = False) -> dict[str, str]:
    """The environment that git runs in."""
    kept = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return kept | _QUIET if network else kept | _QUIET | _OFFLINE


def outdated_git() -> HoldfastError | None:
    """The error for a git that is older than `MINIMUM`."""
    found = re.search(r"(\d+)\.(\d+)", git_line(Path(os.sep), "version") or "")
    if found is None or (int(found[1]), int(found[2])) >= MINIMUM:
        return None
    message = f"git {found[0]} is too old: Holdfast needs {MINIMUM[0]}.{MINIMUM[1]} or later"
    return HoldfastError("IO_ERROR", message, "upgrade git, or put a newer one first on PATH.")


def named_worktree() -> tuple[Path, Path] | None:
    """The worktree and git folder that `GIT_WORK_TREE` and `GIT_DIR` name, when both are set."""
    root, git_dir = os.environ.get("GIT_WORK_TREE"), os.environ.get("GIT_DIR")
    return (Path(os.path.realpath(root)), Path(os.path.realpath(git_dir))) if root and git_dir else None


def _pointing_at(folder: Path) -> dict[str, str]:
    """Those two variables apply to the worktree that they name, and not to other repositories, such as our own."""
    named = named_worktree()
    return {"GIT_WORK_TREE": str(named[0]), "GIT_DIR": str(named[1])} if named and named[0] == folder else {}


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
