"""Turning a target that someone typed into an anchor, or refusing it with the nearest names."""

import os
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from holdfast.anchors import conflicts, passages, symbols, whole_files
from holdfast.anchors.file import File
from holdfast.anchors.fingerprint import FOLDER, Fingerprint
from holdfast.anchors.trees import Tree
from holdfast.model.anchors import Target, parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.paths import inside
from holdfast.model.text import counted, one_line, printable

_LONGEST_TARGET = 1000
_FORMS = "write a folder, a glob, a file, FILE::SYMBOL or FILE:40-52."


def locate(text: str, tree: Tree, cwd: Path, *, from_cwd_first: bool = True) -> Target:
    """A target with its path from the root. It is read from `cwd` or, if it names nothing there, from the root."""
    target = parse_target(text)
    if len(text) > _LONGEST_TARGET or not text.isprintable() or not target.path or target.symbol == "":
        raise HoldfastError("INVALID_INPUT", f'"{printable(one_line(text, 80))}" is not a target', _FORMS)
    root = tree.repository.root
    bases = (cwd, root) if from_cwd_first or text.strip().startswith("./") else (root, cwd)
    spellings = [path for base in bases if (path := _from_root(os.path.join(base, target.path), root))]
    if not spellings:
        hint = "name something inside the repository."
        raise HoldfastError("INVALID_INPUT", f"{target.path} is outside the repository", hint)
    path = spellings[0]
    if len(set(spellings)) > 1:
        path = max(spellings, key=lambda path: _presence(target.replace(path=path), tree))
    if path == ".":
        return target.replace(path="./")
    return target.replace(path=inside(path, path) + "/" * (target.is_whole and target.path.endswith("/")))


def _presence(target: Target, tree: Tree) -> int:
    """How much of a target is there: nothing, its file, or all of it."""
    if not os.path.lexists(tree.repository.root / target.path):
        return 2 * (target.is_pattern and tree.holds(target))
    file = None if target.symbol is None else tree.readable(target.path)
    return 1 if file and file.outline and not file.outline.named(target.symbol or "", abbreviated=True) else 2


def _from_root(path: str, root: Path) -> str | None:
    for spelled in (os.path.normpath(path), os.path.realpath(path)):
        if Path(spelled).is_relative_to(root):
            return Path(spelled).relative_to(root).as_posix()
    return None


def fingerprint(target: Target, tree: Tree) -> str:
    """The fingerprint of what a target names now."""
    file = _file(target, tree)
    if file is None:
        if target.is_whole and tree.holds(target):
            return FOLDER
        raise _no_such_path(target, tree)
    if not conflicts.is_conflicted(file, tree):
        return str(_take(target, file))
    with suppress(HoldfastError):
        ours, theirs = (_take(target, side) for side in conflicts.sides(file))
        if ours.code == theirs.code and not conflicts.overlap(target, file):
            return str(ours)
    message = f"{target} cannot be anchored while its file has an unresolved merge conflict"
    raise HoldfastError("CONFLICT", message, "resolve the conflict, then try again.")


def _take(target: Target, file: File) -> Fingerprint:
    if target.symbol is not None:
        return _of_symbol(target, file)
    return whole_files.take(target, file) if target.lines is None else _of_passage(target, file)


def _file(target: Target, tree: Tree) -> File | None:
    if target.path.endswith("/"):
        return None
    try:
        return tree.readable(target.path) if target.is_pattern else tree.file(target.path)
    except HoldfastError as error:
        if error.code != "NOT_PERMITTED":
            raise
        raise HoldfastError("INVALID_INPUT", error.message, "anchor the file that the link leads to.") from None
    except OSError as error:
        raise HoldfastError("INVALID_INPUT", f"{target.path} cannot be read: {error.strerror}", _FORMS) from None


def _of_symbol(target: Target, file: File) -> Fingerprint:
    outline, name = file.outline, target.symbol or ""
    if outline is None:
        message = f"{file.path} is not in a language whose symbols Holdfast reads, or it does not parse"
        raise HoldfastError("NOT_FOUND", message, _passage_hint(file, name))
    found = outline.named(name, abbreviated=True)
    if len(found) == 1:
        return symbols.take(target, file, outline, found[0])
    if found:
        choices = _listed(f"{file.path}::{symbol.name}" for symbol in found[:5])
        raise HoldfastError("INVALID_INPUT", f"{file.path} has {len(found)} symbols named {name}", f"use {choices}.")
    names = [symbol.name for symbol in outline.symbols.values()]
    if nearest := _nearest(name, names, "."):
        hint = f"did you mean {_listed(f'{file.path}::{near}' for near in nearest)}?"
    else:
        hint = f"it has {_listed(names[:8], 'and')}." if names and not outline.broken else _passage_hint(file, name)
    raise HoldfastError("NOT_FOUND", f"{file.path} has no symbol {name}", hint)


def _passage_hint(file: File, name: str) -> str:
    place = file.source.find(name.rpartition(".")[2].encode("utf-8", "replace"))
    line = file.source.count(b"\n", 0, max(place, 0)) + 1
    return f'anchor the file, or a passage of it such as "{file.path}:{line}-{min(line + 5, file.line_count)}".'


def _of_passage(target: Target, file: File) -> Fingerprint:
    first, last = target.lines or (0, 0)
    if file.is_binary or not 1 <= first <= last:
        raise HoldfastError("INVALID_INPUT", f"{target} is not a passage", "give a text file's lines, from 1 upwards.")
    if last > file.line_count:
        message = f"{file.path} has {counted(file.line_count, 'line')}, so {target} is past its end"
        raise HoldfastError("NOT_FOUND", message, "give lines that the file has.")
    taken = passages.take(target, file)
    if taken is None:
        raise HoldfastError("INVALID_INPUT", f"{target} is blank", "give lines that have text on them.")
    return taken


def _no_such_path(target: Target, tree: Tree) -> HoldfastError:
    paths = list(tree.paths)
    if target.path.endswith("/"):
        paths = sorted({path.rpartition("/")[0] + "/" for path in paths})
    nearest = [] if "*" in target.path else _nearest(target.path, paths, "/")
    meant = f"did you mean {_listed(str(target.replace(path=path)) for path in nearest)}? " if nearest else ""
    hint = meant + "A path is given from this folder or from the repository's root."
    return HoldfastError("NOT_FOUND", f"no file here matches {target.path}", hint)


def _nearest(wanted: str, known: list[str], separator: str) -> list[str]:
    """Up to three names, by their last part or else as a whole."""
    by_last: dict[str, list[str]] = {}
    for name in known:
        by_last.setdefault(name.rstrip(separator).rpartition(separator)[2].casefold(), []).append(name)
    last = wanted.replace("::", ".").rstrip(separator).rpartition(separator)[2].casefold()
    closest = [last] if last in by_last else get_close_matches(last[:100], by_last, n=3)
    alike = [name for close in closest for name in by_last[close]]
    return get_close_matches(wanted[:200], alike or known[:5000], n=3, cutoff=0 if alike else 0.6)


def _listed(names: Iterable[str], last_joint: str = "or") -> str:
    *others, last = (f'"{printable(one_line(name, 200))}"' for name in names)
    return f"{', '.join(others)} {last_joint} {last}" if others else last
