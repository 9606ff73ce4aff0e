"""Dead references as a person is shown them, and a fix that is refused if they have changed since."""

from collections.abc import Collection
from typing import NamedTuple

from holdfast.anchors.current import code_of
from holdfast.model.errors import HoldfastError
from holdfast.model.records import derived_id
from holdfast.model.references import DeadReference
from holdfast.model.text import decode, unix_lines
from holdfast.standing.documents.references import check_documents, fix_references
from holdfast.workspace import Workspace


class ShownReference(NamedTuple):
    """`version` changes with the text of its line, and with what a fix would write."""

    dead: DeadReference
    line: str
    version: str


def shown_references(workspace: Workspace) -> list[ShownReference]:
    """The dead references in the usual documents. Outside a repository there are none."""
    found = check_documents(workspace).dead if workspace.found_repository else []
    files = {path: code_of(workspace).tree.readable(path) for path in {dead.path for dead in found}}
    lines = {path: unix_lines(decode(file.source if file else b"")).split("\n") for path, file in files.items()}
    texts = ("".join(lines[dead.path][dead.line - 1 : dead.line]) for dead in found)
    return [ShownReference(dead, text, derived_id(repr([dead, text]))) for dead, text in zip(found, texts, strict=True)]


def fix_as_shown(workspace: Workspace, versions: Collection[str]) -> list[DeadReference]:
    """Rewrite the references that have these versions, or none if one of them has changed."""
    present = {each.version: each.dead for each in shown_references(workspace) if each.dead.replacement}
    if not versions:
        raise HoldfastError("INVALID_INPUT", "no reference was chosen", "choose one that has moved.")
    if not present.keys() >= set(versions):
        message = "a document or its code changed since it was shown, so nothing was rewritten"
        raise HoldfastError("CONFLICT", message, "look at the references as they are now.")
    return fix_references(workspace, [present[version] for version in dict.fromkeys(versions)])
