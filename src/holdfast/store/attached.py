"""The stores that this user has attached, and the copies of those that came by git.

The list is beside the control plane and not in it, so that nothing reaches it through a worktree's pending folder.
"""

import os
from pathlib import Path

from holdfast.formats.payload import check_format, dump_json, load_json
from holdfast.model.attachments import Attachment, Attachments
from holdfast.model.errors import HoldfastError, Warn
from holdfast.model.validation import parse
from holdfast.store.places import Store, read_file, safe_path

FORMAT = 1


class Attached:
    """The attachments of one git folder: a clone's, or the global store's for those of every project."""

    def __init__(self, git_dir: Path) -> None:
        self.folder = git_dir / "holdfast" / "attached"
        self.file = self.folder / "sources.json"
        self.lock = self.folder / "sources.lock"

    def read(self) -> Attachments:
        """The list. A damaged one, or one of a later version, is an error."""
        if (data := read_file(self.file)) is None:
            return Attachments()
        fields = check_format(load_json(data, str(self.file)), str(self.file), FORMAT)
        return parse(Attachments, fields, hint=f"mend or delete {self.file}.")

    def readable(self, warn: Warn) -> Attachments:
        """The list, or a warning and an empty one."""
        try:
            return self.read()
        except (HoldfastError, OSError) as error:
            warn("FILE_SKIPPED", f"the attachments in {self.file} are not used: {error}")
            return Attachments()

    def save(self, attachments: Attachments) -> None:
        """Write the list, then delete each copy that it no longer names. The caller holds `lock`."""
        import shutil

        from holdfast.store import durable

        durable.write(self.file, dump_json({"format": FORMAT} | attachments.to_json()))
        used = {self.base(attachment) for attachment in attachments.accepted}
        for copy in self.folder.iterdir():
            if copy.is_dir() and copy not in used:
                shutil.rmtree(copy, ignore_errors=True)

    def base(self, attachment: Attachment) -> Path:
        """The folder that holds an attachment's files."""
        if attachment.commit is None:
            return Path(attachment.source)
        return safe_path(self.folder, f"{attachment.name}-{attachment.commit[:8]}")

    def store(self, attachment: Attachment) -> Store:
        """An attachment as a store. One whose folder is gone, or has become a link, is an error."""
        base = self.base(attachment)
        # The source was a real path when it was accepted. A link since, as a pull can bring, could lead anywhere.
        if attachment.commit is None and os.path.realpath(base) != os.fspath(base):
            raise HoldfastError("NOT_PERMITTED", f"{base} has become a symbolic link", "attach it again, or detach it.")
        root = safe_path(base, attachment.folder) if attachment.folder else base
        if not os.path.isdir(root):
            raise HoldfastError("NOT_FOUND", f"{root} is not there", "attach it again, or detach it.")
        return Store("attached", base, attachment.folder, attachment.name)
