"""Anchors on whole files."""

from collections.abc import Iterator

from holdfast.anchors import fingerprint as prints
from holdfast.anchors.file import File
from holdfast.anchors.findings import Excerpt, Match, Verdict, growth
from holdfast.anchors.fingerprint import HEAVY, Fingerprint, code_hash
from holdfast.anchors.languages import PARSE_BYTES
from holdfast.model.anchors import Target

_ALIKE = 6 / 8
_ALIKE_UNDER_ONE_NAME = 4 / 8


def take(target: Target, file: File) -> Fingerprint:
    """The fingerprint of a file."""
    tokens = _tokens(file)
    return Fingerprint(
        code=code_hash(tokens),
        size=len(tokens),
        lines=_line_count(file),
        weight=HEAVY if _is_opaque(file) else min(len(prints.words_of(tokens)), HEAVY),
        loose=0,
        mark="0" if _is_opaque(file) else prints.mark_of(tokens, file.words),
        head="0",
        likeness=prints.sketch_of(tokens),
        text="0",
        witness=file.witness(str(target)),
        version=file.version,
    )


def judge(target: Target, pinned: Fingerprint, file: File) -> Verdict:
    """The state of an anchored file."""
    file = file.by_rules_of(pinned.version)
    if code_hash(_tokens(file)) == pinned.code:
        return Verdict("fresh")
    return Verdict(
        "changed", detail="its content differs" + growth(pinned.lines, _line_count(file)) * (not file.is_binary)
    )


def matches(target: Target, pinned: Fingerprint, file: File) -> Iterator[Match]:
    """The file, if it is the same or nearly so. A file with no code never matches."""
    file = file.by_rules_of(pinned.version)
    same_name = file.path.rpartition("/")[2] == target.path.rpartition("/")[2]
    if file.witness(str(target)) == pinned.witness:
        if file.source.strip():
            yield Match(0, file.path, file.path)
    elif pinned.weight and not _is_opaque(file):
        tokens = _tokens(file)
        if code_hash(tokens) == pinned.code:
            yield Match(1, file.path, file.path)
        elif pinned.weight >= HEAVY and pinned.size / 2 < len(tokens) < pinned.size * 2:
            alike = prints.agreement(prints.sketch_of(tokens), pinned.likeness)
            if alike >= (_ALIKE_UNDER_ONE_NAME if same_name else _ALIKE):
                yield Match(10 - round(8 * alike), file.path, file.path, exact=False)


def tokens(target: Target, file: File) -> list[bytes]:
    """The file's tokens."""
    return _tokens(file)


def excerpt(target: Target, file: File) -> Excerpt | None:
    """The file, unless it is binary."""
    return None if file.is_binary else Excerpt(1, _shown(file).removesuffix(b"\n"))


def _shown(file: File) -> bytes:
    return file.outline.shown if file.language == "notebook" and file.outline else file.source


def _line_count(file: File) -> int:
    return _shown(file).count(b"\n") + (not _shown(file).endswith(b"\n"))


def _is_opaque(file: File) -> bool:
    return file.is_binary or (len(file.source) > PARSE_BYTES and file.outline is None)


def _tokens(file: File) -> list[bytes]:
    if _is_opaque(file):
        return [file.source]
    return file.outline.tokens if file.outline else file.lines().tokens
