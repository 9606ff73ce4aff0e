"""Reading one file or folder of a store on demand."""

from typing import Annotated

from holdfast.core_memory.listing import Listing
from holdfast.core_memory.loading import page_of
from holdfast.formats.core_edit import version_of
from holdfast.formats.core_text import render_folder
from holdfast.formats.index_block import INDEX, authored, is_index
from holdfast.model.records import is_record_path
from holdfast.model.requests import Result
from holdfast.model.shape import Doc
from holdfast.model.standing import WORDS, EvidenceField, StandingField, standing_remarks
from holdfast.model.text import one_line
from holdfast.records.own_stores import from_base
from holdfast.store.core_files import holds_markdown, read_text
from holdfast.store.places import Store, safe_path
from holdfast.workspace import Workspace

_MOST_LISTED = 200


class CoreReadResult(Result):
    path: str
    scope: str
    content: Annotated[str, Doc("The file, with secrets masked. For a folder, its index and its current files.")]
    version: Annotated[str | None, Doc("Give it to `core write` as `basedOn`.")] = None
    notice: Annotated[str | None, Doc("What has become of the code that it is anchored to.")] = None
    standing: StandingField = None
    evidence: EvidenceField = None
    freshness: Annotated[str | None, Doc("For a record: the state of its worst anchor, or `unanchored`.")] = None

    def text(self) -> str:
        remarks = [WORDS[self.standing]] if self.standing and self.standing != "unchanged" else []
        remarks += standing_remarks(self.standing, self.evidence, self.freshness, self.notice)
        quoted = "\n".join(f"> {one_line(remark)}" for remark in remarks)
        return "\n\n".join(filter(None, [quoted, self.content.rstrip("\n")]))


def read_folder(workspace: Workspace, store: Store, name: str) -> CoreReadResult | None:
    """A folder's index and its current files, or `None` if it holds no Markdown."""
    folder = safe_path(store.base, from_base(store, name))
    if not any(holds_markdown(root / name) for root in store.roots):
        return None
    listing, index = Listing(workspace, store), read_page(workspace, store, f"{name}/{INDEX}")
    below = [listing.folder(each, 0) for each in listing.by_folder if each.startswith(f"{name}/")]
    lines = [render_folder(each) for each in (listing.folder(name, _MOST_LISTED), *below[:_MOST_LISTED])]
    text = "\n\n".join(filter(None, [index.content.strip() if index else "", "\n".join(lines)]))
    return CoreReadResult(workspace.shown(folder), store.scope, text + "\n")


def read_page(workspace: Workspace, store: Store, name: str) -> CoreReadResult | None:
    """A Markdown file, or `None` if it is missing or hidden from the actor."""
    file = safe_path(store.base, from_base(store, name))
    text = read_text(store.file(from_base(store, name))) if name.lower().endswith(".md") else None
    if text is None:
        return None
    path, is_agent = workspace.shown(file), workspace.actor.is_agent
    page = page_of(workspace, text, path)
    if page is None or (is_agent and not page.served):
        return None
    if is_agent and is_record_path(name) and not Listing(workspace, store).has(name):
        return None
    # A generated block may still name a record that has since been kept from agents.
    shown = authored(text) if is_agent and is_index(name) else text
    return CoreReadResult(path, store.scope, shown, version_of(text.encode()))
