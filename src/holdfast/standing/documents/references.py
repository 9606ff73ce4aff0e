"""Finding the dead references in documents, and rewriting those that moved. It needs no records and no index."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from holdfast.anchors.current import code_of
from holdfast.git.removals import commits_after
from holdfast.model.references import DeadReference
from holdfast.model.text import decode, lossless_codec
from holdfast.standing.documents.choosing import documents_to_check
from holdfast.standing.documents.document import Document
from holdfast.standing.documents.past import Past
from holdfast.standing.documents.paths import dead_paths
from holdfast.standing.documents.scripts import dead_scripts
from holdfast.standing.documents.symbols import dead_symbols
from holdfast.workspace import Workspace

_BEFORE_ADDRESS = r"""\](?:\(|:\s+)<?(?:mdc:)?|\b(?:src|href)=["']"""


class CheckedDocuments(NamedTuple):
    """The paths of the documents that were read, and their dead references in order."""

    paths: list[str]
    dead: list[DeadReference]


def check_documents(workspace: Workspace, named: Sequence[str] = (), base: str | None = None) -> CheckedDocuments:
    """Check some documents or folders, or the usual ones. With `base`, only for what the work since then broke."""
    head = workspace.repository.head()
    if head is None:
        files = documents_to_check(workspace, code_of(workspace).tree.paths, list(named))
        return CheckedDocuments([file.path for file in files], [])
    past = Past(workspace, head)
    if past.depth:
        workspace.warn(
            "SHALLOW_CLONE", "what was removed before this clone's first commit is missed; `git fetch --unshallow`"
        )
    documents = [Document(past, file) for file in documents_to_check(workspace, past.files, list(named))]
    found = [each for find in (dead_symbols, dead_scripts, dead_paths) for each in find(past, documents)]
    found = list({(each.path, each.line, each.reference): each for each in found}.values())
    if base and found:
        recent = commits_after(workspace.repository, base)
        found = [each for each in found if each.commit in recent or not each.commit or _is_new(workspace, each, base)]
    return CheckedDocuments([each.path for each in documents], sorted(found, key=lambda each: (each.path, each.line)))


def fix_references(workspace: Workspace, references: Iterable[DeadReference]) -> list[DeadReference]:
    """Rewrite, as one change, each of these that has a replacement and is still on its line. Returns them all."""
    given = list(references)
    if not any(each.replacement for each in given):
        return given
    with workspace.writing("check") as change:
        for index, each in enumerate(given):
            before = change.read("project", each.path) if each.replacement else None
            if before and (after := _rewritten(before, each)) != before:
                change.write("project", each.path, after, based_on=before)
                given[index] = each.replace(fixed=True)
    return given


def _is_new(workspace: Workspace, dead: DeadReference, base: str) -> bool:
    earlier = code_of(workspace, base).tree.readable(dead.path)
    return earlier is None or dead.reference not in decode(earlier.source)


def _rewritten(data: bytes, dead: DeadReference) -> bytes:
    """The file with one reference replaced, in its own encoding and with its own line ends."""
    codec = lossless_codec(data)
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", data.decode(*codec))
    whole = rf"(?<![\w./-]){re.escape(dead.reference)}(?![\w/-]|\.\w{'|:[a-z]' * (dead.kind == 'script')})"
    # The address in `[more examples](examples)` is also an ordinary word.
    before = _BEFORE_ADDRESS if dead.kind == "file" and not re.search(r"[./]", dead.reference) else ""
    lines[dead.line - 1 : dead.line] = [
        re.sub(f"({before}){whole}", lambda found: found[1] + (dead.replacement or ""), line)
        for line in lines[dead.line - 1 : dead.line]
    ]
    try:
        return "".join(lines).encode(*codec)
    except UnicodeEncodeError:  # The new name does not fit the file's code page.
        return data
