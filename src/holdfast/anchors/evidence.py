"""What a reviewer needs to judge an anchor: its code now, and how that differs from the code that was pinned."""

import re
from difflib import unified_diff

from holdfast.anchors.file import File
from holdfast.anchors.findings import Excerpt
from holdfast.anchors.fingerprint import parse_fingerprint
from holdfast.anchors.kinds import kind_of
from holdfast.anchors.languages import PARSE_BYTES
from holdfast.anchors.trees import Tree
from holdfast.git.code import earlier_blobs
from holdfast.git.objects import blobs
from holdfast.model.anchors import STALE, AnchorState, Evidence, Target, parse_target
from holdfast.model.records import Anchor
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import counted

_VERSIONS = 60
_MOST_LINES = 400
_LONGEST_LINE = 500
_MOST_COMPARED_LINES = 20_000


def evidence(anchor: Anchor, state: AnchorState, tree: Tree) -> Evidence:
    """The evidence on an anchor whose state is known."""
    place = parse_target(state.now or anchor.target)
    # A record from elsewhere could name an ignored file, such as `.env`, to have it shown.
    may_show = state.state != "gone" and place.path in tree.paths
    file = tree.readable(place.path) if may_show else None
    now = _excerpt(place, file) if file else None
    then = _as_pinned(anchor, tree) if state.state in STALE and (now or state.state == "gone") else None
    return Evidence(
        **state.replace(first_line=now.first_line if now else None).values(),
        path=place.path,
        code=_bounded(_lines(now)) if now else None,
        diff=_diff(then, now, anchor.target, state.now or anchor.target) if then else None,
    )


def _excerpt(target: Target, file: File) -> Excerpt | None:
    if len(file.source) > PARSE_BYTES or file.is_binary:
        return None
    if target.lines is not None:
        # A passage may begin in the middle of a secret, so its whole file is masked first.
        file = File(file.path, mask_secrets(file.source.decode("utf-8", "replace")).encode("utf-8", "replace"))
    return kind_of(target).excerpt(target, file)


def _as_pinned(anchor: Anchor, tree: Tree) -> Excerpt | None:
    """The pinned code, from whichever commit has it. Its own may lack it, or be lost to a squash or a rebase."""
    target, pinned = parse_target(anchor.target), parse_fingerprint(anchor.fingerprint or "")
    if pinned is None or not target.path.isprintable():
        return None
    own = [anchor.commit] if anchor.commit and re.fullmatch("[0-9a-f]{4,64}", anchor.commit) else []
    for _, data in blobs(tree.repository, earlier_blobs(tree.repository, target.path, own, _VERSIONS), PARSE_BYTES):
        file = File(target.path, data)
        verdict = kind_of(target).judge(target, pinned, file)
        if verdict.state in ("fresh", "moved"):
            return _excerpt(parse_target(verdict.now) if verdict.now else target, file)
    return None


def _lines(excerpt: Excerpt | None) -> list[str]:
    return mask_secrets(excerpt.text.decode("utf-8", "replace")).split("\n")[:_MOST_COMPARED_LINES] if excerpt else []


def _diff(then: Excerpt, now: Excerpt | None, old_name: str, new_name: str) -> str | None:
    lines = unified_diff(_lines(then), _lines(now), f"{old_name} (then)", f"{new_name} (now)", lineterm="")
    return _bounded(list(lines)) or None


def _bounded(lines: list[str]) -> str:
    kept = [line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "..." for line in lines[:_MOST_LINES]]
    rest = len(lines) - len(kept)
    return "\n".join([*kept, f"... and {counted(rest, 'more line')}"] if rest else kept)
