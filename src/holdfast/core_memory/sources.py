"""Preparing an attachment: finding the store in a folder, or copying it out of a git repository."""

import os
from collections.abc import Callable
from pathlib import Path

from holdfast.formats.index_block import INDEX
from holdfast.formats.payload import check_size
from holdfast.git.fetching import fetched
from holdfast.git.mirror import Mirror
from holdfast.git.objects import blobs, sizes
from holdfast.git.remotes import local_folder
from holdfast.model.attachments import Attachment, check_url
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES, DOCUMENT_BYTES
from holdfast.model.settings import MemorySettings
from holdfast.store import durable
from holdfast.store.attached import Attached
from holdfast.store.attached_stores import shown_source
from holdfast.store.places import safe_path
from holdfast.workspace import Workspace

# The source's own settings are not trusted, so its store is looked for only where one usually is.
_USUAL_FOLDER = MemorySettings().dir


def load_source(workspace: Workspace, attached: Attached, attachment: Attachment, folder: str | None) -> Attachment:
    """The attachment, ready to be read. With `folder` as `None`, the store's folder is detected."""
    path = local_folder(attachment.source)
    if path is None or attachment.source.startswith("file://"):
        check_url(attachment.source)
    elif not path.is_dir():
        hint = "give a folder that exists, or a git address."
        raise HoldfastError("NOT_FOUND", f"{shown_source(attachment.source)} is not a folder", hint)
    elif not attachment.ref and not _is_bare(path):
        return _in_place(workspace, attached, attachment.replace(commit=None), folder)
    return _copied(workspace, attached, attachment, folder)


def _is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def _store_folder(has: Callable[[str], bool]) -> str:
    return _USUAL_FOLDER if has(_USUAL_FOLDER) and not has(INDEX) else ""


def _in_place(workspace: Workspace, attached: Attached, attachment: Attachment, folder: str | None) -> Attachment:
    if folder is None:
        folder = _store_folder(lambda name: os.path.exists(Path(attachment.source, name)))
    attachment = attachment.replace(folder=folder)
    if workspace.attachments.is_own(attached.store(attachment)):
        raise HoldfastError("INVALID_INPUT", "that store is read already", "attach another owner's folder.")
    return attachment


def _copied(workspace: Workspace, attached: Attached, attachment: Attachment, folder: str | None) -> Attachment:
    with fetched(attachment.source, attachment.ref) as (mirror, commit):
        tree = mirror.files(commit)
        if folder is None:
            folder = _store_folder(lambda name: any(f"{path}/".startswith(f"{name}/") for path in tree))
        prefix = f"{folder}/" if folder else ""
        files = {
            path: blob
            for path, blob in tree.items()
            if path.startswith(prefix) and path.lower().endswith(".md") and "/." not in f"/{path[len(prefix) :]}"
        }
        if not files:
            message = f"{attachment.source} has no Markdown in {folder or 'its root'}"
            raise HoldfastError("NOT_FOUND", message, "name the store's folder with --folder.")
        check_size(sum(map(sizes(mirror, set(files.values())).__getitem__, files.values())), "the store", BATCH_BYTES)
        attachment = attachment.replace(folder=folder, commit=commit)
        if not workspace.dry_run:
            _copy(workspace, mirror, files, attached.base(attachment))
    return attachment


def _copy(workspace: Workspace, mirror: Mirror, files: dict[str, str], base: Path) -> None:
    contents = dict(blobs(mirror, set(files.values()), DOCUMENT_BYTES))
    copies: list[tuple[Path, bytes | None]] = []
    for path, blob in files.items():
        try:
            check_size(0 if blob in contents else DOCUMENT_BYTES + 1, "it", DOCUMENT_BYTES)
            target = safe_path(base, path)
        except HoldfastError as error:
            workspace.warn("FILE_SKIPPED", f"{shown_source(path)} is not copied: {error.message}")
            continue
        # A file that is there already came from this same commit.
        copies += [] if target.exists() else [(target, contents[blob])]
    durable.write_all(copies)
