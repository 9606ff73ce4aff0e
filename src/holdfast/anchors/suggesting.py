"""The anchors that a record's own words suggest: its related files, and paths and symbols in backticks."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from holdfast.anchors import pinning
from holdfast.anchors.file_types import language_of
from holdfast.anchors.trees import Tree
from holdfast.git.code import paths_with_word
from holdfast.model.anchors import Target
from holdfast.model.errors import HoldfastError

_MOST_SUGGESTIONS = 8
_MOST_MENTIONS = 24
_MOST_FILES_A_NAME = 30
_FENCED = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.DOTALL | re.MULTILINE)
_MENTION = re.compile(r"`([^`\s]{2,200})`")
_NAME = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*(?:\(\))?")
# A plain word such as `main` or `true` is too common to be looked for in every file.
_LOOKS_LIKE_CODE = re.compile(r"[_.:#(A-Z]")


def suggest(body: str, related_files: Iterable[str], tree: Tree, cwd: Path) -> list[str]:
    """Targets that exist. A symbol takes the place of its file, which goes stale far more often."""
    mentions = list(dict.fromkeys(_MENTION.findall(_FENCED.sub("", body))))[:_MOST_MENTIONS]
    related = [target for text in list(related_files)[:_MOST_MENTIONS] if (target := _existing(text, tree, cwd))]
    paths = {text: _existing(text, tree, cwd) for text in mentions if re.search(r"\w[./]|/\w", text)}
    targets = [*related, *filter(None, paths.values())]
    at_hand = list(dict.fromkeys(target.path for target in targets))
    for text in mentions:
        if not paths.get(text) and _NAME.fullmatch(text):
            targets += _defined(text, at_hand, tree)
    narrowed = {target.path for target in targets if not target.is_whole}
    kept = (_as_typed(target, tree, cwd) for target in targets if not (target.is_whole and target.path in narrowed))
    return list(dict.fromkeys(kept))[:_MOST_SUGGESTIONS]


def _as_typed(target: Target, tree: Tree, cwd: Path) -> str:
    """A target from the root, unless that would name something else when it is typed in `cwd`."""
    if pinning.locate(str(target), tree, cwd).path == target.path:
        return str(target)
    path = Path(os.path.relpath(tree.repository.root / target.path, cwd)).as_posix()
    return str(target.replace(path=path + "/" * target.path.endswith("/")))


def _existing(text: str, tree: Tree, cwd: Path) -> Target | None:
    """The target that a text names, if it exists and git does not ignore it: other clones would lack it."""
    try:
        target = pinning.locate(text, tree, cwd, from_cwd_first=False)
        if target.path == "./" or not (target.path in tree.paths or (target.is_whole and tree.holds(target))):
            return None
        pinning.fingerprint(target, tree)
    except HoldfastError:
        return None
    return target


def _defined(mention: str, at_hand: list[str], tree: Tree) -> list[Target]:
    """The one definition of a name: in the files at hand, or else in the whole repository."""
    name = mention.removesuffix("()")
    found = _definitions(name, at_hand, tree)
    if not found and _LOOKS_LIKE_CODE.search(mention):
        paths = [path for path in paths_with_word(tree.repository, re.split(r"\W", name)[-1]) if _is_code(path)]
        found = _definitions(name, paths, tree) if len(paths) <= _MOST_FILES_A_NAME else []
    return found if len(found) == 1 else []


def _definitions(name: str, paths: list[str], tree: Tree) -> list[Target]:
    files = (tree.readable(path) for path in paths if _is_code(path))
    return [
        Target(file.path, symbol.name)
        for file in files
        if file and file.outline
        for symbol in file.outline.named(name, abbreviated=True)
    ]


def _is_code(path: str) -> bool:
    return language_of(path) not in (None, "keys", "markdown")
