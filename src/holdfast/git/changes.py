"""The commits that changed some files, and what their authors wrote about them."""

from collections.abc import Sequence
from typing import NamedTuple

from holdfast.git.command import names
from holdfast.git.repository import Repository, is_object_id

# Whatever the user's configuration says: no signatures, no following of renames, and no program of theirs is run.
_LOG = ("-c", "log.showSignature=false", "-c", "log.follow=false", "--literal-pathspecs", "log", "--encoding=UTF-8")
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-relative")
_MOST_MESSAGES = 50


class Step(NamedTuple):
    """A commit, and the blobs that it left and found at each path that it changed. A missing file has None."""

    commit: str
    blobs: dict[str, str | None]
    earlier: dict[str, str | None]


class Patch(NamedTuple):
    """One hunk of a diff. `heading` is the line that git takes for the start of its function."""

    path: str
    heading: str
    removed: list[str]
    added: list[str]


def steps(repository: Repository, base: str | None, end: str, paths: Sequence[str], limit: int | None) -> list[Step]:
    """The latest commits after `base` that changed one of the paths, oldest first. A merge stands for its branch."""
    most = [f"--max-count={limit}"] if limit else []
    return _steps(repository, *most, f"{base}..{end}" if base else end, "--", *paths)


def steps_of(repository: Repository, commits: Sequence[str]) -> list[Step]:
    """Just these commits, each with all that it changed."""
    return _steps(repository, "--no-walk", *commits, "--") if commits else []


def _steps(repository: Repository, *selection: str) -> list[Step]:
    options = ["--first-parent", "-m", "--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--format=%H", *_PLAIN]
    fields = iter(names(repository.git(*_LOG, *options, *selection)))
    found: list[Step] = []
    for field in map(str.strip, fields):
        if field.startswith(":"):
            path, step = next(fields), found[-1]
            step.earlier[path], step.blobs[path] = (blob if blob.strip("0") else None for blob in field.split()[2:4])
        elif is_object_id(field):
            found.append(Step(field, {}, {}))
    return found[::-1]


def messages(repository: Repository, commit: str) -> list[tuple[str, str]]:
    """The id and message of a commit, and then of those that it merged."""
    arguments = ["-z", "--format=%H%n%B", f"--max-count={_MOST_MESSAGES}", "--ignore-missing", commit, f"^{commit}^"]
    entries = repository.git(*_LOG, *arguments, "--").decode("utf-8", "replace").split("\0")
    return [(entry.partition("\n")[0], entry.partition("\n")[2]) for entry in entries if entry]


def patches(repository: Repository, commit: str | None, globs: Sequence[str]) -> list[Patch]:
    """What a commit, or with None the uncommitted work, did to the files that match some globs in any case."""
    command = ["diff-tree", "-r", f"{commit}^", commit] if commit else ["diff-index", "HEAD"]
    options = ["-p", "-U0", "-M", "--no-prefix", *_PLAIN, "--", *(f":(glob,icase){glob}" for glob in globs)]
    output = repository.git("-c", "core.quotePath=false", *command, *options)
    found: list[Patch] = []
    path, in_hunk = "", False
    for line in output.decode("utf-8", "replace").split("\n"):
        if line.startswith("diff --git "):
            in_hunk = False
        elif line.startswith("@@"):
            found.append(Patch(path, line.split("@@", 2)[-1].strip(), [], []))
            in_hunk = True
        elif in_hunk and line.startswith(("-", "+")):
            (found[-1].removed if line[0] == "-" else found[-1].added).append(line[1:].rstrip())
        elif line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            path = line[4:].rstrip("\t")
    return found
