"""The files that nearly always change with those of a change, and are missing from it."""

from collections import Counter
from collections.abc import Collection
from itertools import islice

from holdfast.anchors.current import code_of
from holdfast.history.commits import CHANGE, History
from holdfast.history.disclosure import Disclosure
from holdfast.history.reading import read_history
from holdfast.model.code_history import MissingFile
from holdfast.workspace import Workspace

_LATEST = 20
_UNBROKEN = 10
_LEAST_SHARE = 0.9
_LEAST_SHARE_BACK = 0.3
_MOST_CHANGED = 50
_MOST_NAMED = 1


def missing_from(workspace: Workspace, base: str, end: str | None, changed: Collection[str]) -> list[MissingFile]:
    """The files that a change from `base` to the commit `end`, or to the worktree, seems to have forgotten."""

    def found(history: History) -> list[MissingFile]:
        disclosure, tree = Disclosure(workspace, history), code_of(workspace, end).tree
        known = [path for path in changed if disclosure.may_name(path)]
        named = (
            each for each in companions(history, known) if disclosure.may_name(each.path) and tree.stamp(each.path)
        )
        return list(islice(named, _MOST_NAMED))

    return (0 < len(changed) <= _MOST_CHANGED and read_history(workspace, found, at=base)) or []


def companions(history: History, changed: Collection[str]) -> list[MissingFile]:
    """The surest first. `history` is that of the commit on which the change is based."""
    found: list[MissingFile] = []
    for path in changed:
        latest = _latest(history, path)
        counts = Counter(other for files in latest for other in files)
        found += [
            MissingFile(other, path, together, len(latest))
            for other, together in counts.items()
            if other not in changed
            and together >= max(_UNBROKEN, _LEAST_SHARE * (len(latest) + 1))
            and all(other in files for files in latest[:_UNBROKEN])
            and _is_mutual(history, other, path)
        ]
    return sorted(found, key=lambda each: (-each.together / (each.commits + 1), each.path, each.changes_with))


def _is_mutual(history: History, other: str, path: str) -> bool:
    """A file that changes with everything, such as a lock file, is often in a commit by chance."""
    latest = _latest(history, other)
    return sum(path in files for files in latest) >= _LEAST_SHARE_BACK * len(latest)


def _latest(history: History, path: str) -> list[set[str]]:
    """The files of each of a file's latest commits, newest first."""
    ids = list(dict.fromkeys(touch.id for touch in history.touches(path) if touch.kind == CHANGE))[:_LATEST]
    return [set(files) for files in history.files(ids).values()]
