"""The copies of some code that other files hold when it is pinned, such as build output. It never moves to those."""

from functools import cached_property

from holdfast.anchors.file import File
from holdfast.anchors.fingerprint import MOST_COPIES, Fingerprint, copy_hash
from holdfast.anchors.following import distance, family_of, is_ours
from holdfast.anchors.kinds import kind_of
from holdfast.anchors.trees import Tree, Worktree
from holdfast.model.anchors import Target

# Git finds one word faster than the files can be read, but a large import needs thousands of words.
_MOST_GREPS = 24
_MOST_FILES = 2 * MOST_COPIES
_SHARED_WORDS = 3 / 4


class Copies:
    """Finds copies in one tree. Only files that have most of the code's words are parsed."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._greps = 0
        self._indexes: dict[str, dict[bytes, set[str]]] = {}

    def noted_in(self, taken: Fingerprint, target: Target, file: File) -> Fingerprint:
        """A new fingerprint, with the places that a search for its code would find already."""
        kind = kind_of(target)
        files = filter(None, map(self._tree.readable, self._likely_paths(taken, target, file)))
        matches = sorted(match for other in files for match in kind.matches(target, taken, other))
        hashes = list(dict.fromkeys(copy_hash(match.now) for match in matches))
        return taken._replace(copies="".join(hashes[:MOST_COPIES]))

    def _likely_paths(self, taken: Fingerprint, target: Target, file: File) -> list[str]:
        family = family_of(target.path)
        words = file.words.intersection(kind_of(target).tokens(target, file))
        marked = [word for word in file.words_marked(taken.mark) if word in words]
        if marked:
            paths = self._holding(marked[0], words, family)
        else:
            paths = [path for path in self._paths if family_of(path) == family]
        others = (path for path in paths if path != target.path)
        return sorted(others, key=lambda path: (distance(path, target.path), path))[:_MOST_FILES]

    def _holding(self, mark: bytes, words: frozenset[bytes], family: str) -> list[str]:
        """The files that have the rarest word, and most of the others."""
        enough = _SHARED_WORDS * (len(words) - 1)
        self._greps += 1
        if self._greps <= _MOST_GREPS and isinstance(self._tree, Worktree) and mark.isascii():
            paths = (path for path in self._tree.paths_with_word(mark.decode()) if family_of(path) == family)
            files = filter(None, map(self._tree.readable, filter(is_ours, paths)))
            return [file.path for file in files if len(words & file.words) >= enough]
        index = self._index(family)
        holders = [index.get(word, set()) for word in words]
        return [path for path in index.get(mark, ()) if sum(path in paths for paths in holders) >= enough]

    def _index(self, family: str) -> dict[bytes, set[str]]:
        if family not in self._indexes:
            index = self._indexes[family] = {}
            for path in self._paths:
                file = self._tree.readable(path) if family_of(path) == family else None
                for word in file.words if file else ():
                    index.setdefault(word, set()).add(path)
        return self._indexes[family]

    @cached_property
    def _paths(self) -> list[str]:
        return list(filter(is_ours, self._tree.paths))
