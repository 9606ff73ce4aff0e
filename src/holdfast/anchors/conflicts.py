"""Files with merge conflict markers. Such a file is read as its two sides, since as a whole it is not code."""

from holdfast.anchors.file import File
from holdfast.anchors.findings import Verdict
from holdfast.anchors.fingerprint import Fingerprint
from holdfast.anchors.kinds import kind_of
from holdfast.anchors.trees import Tree
from holdfast.model.anchors import Target


def is_conflicted(file: File, tree: Tree) -> bool:
    """Whether a file's markers are a real conflict, and not an example in a document or a string."""
    if not file.conflicts:
        return False
    is_unreadable = file.outline.broken if file.outline else file.language is not None
    return is_unreadable or tree.is_unmerged(file.path)


def sides(file: File) -> tuple[File, File]:
    """The file with only our side of each conflict, and with only theirs. Every line keeps its number."""
    return file.side("ours"), file.side("theirs")


def overlap(target: Target, file: File) -> bool:
    """Whether a target is a whole file, or a passage with part of a conflict in it."""
    if target.symbol is not None:
        return False
    first, last = target.lines or (1, file.line_count)
    return any(start <= last and first <= end for start, end in file.conflicts)


def judge(target: Target, pinned: Fingerprint, file: File) -> Verdict:
    """The state on which both sides agree. Where either has changed the code, the conflict is named."""
    ours, theirs = (kind_of(target).judge(target, pinned, side) for side in sides(file))
    if ours == theirs and ours.state in ("fresh", "moved"):
        return ours
    return Verdict(
        "changed", None, "its file has an unresolved merge conflict", ours.first_line or file.conflicts[0][0]
    )
