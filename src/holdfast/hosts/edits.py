"""Changes to hosts' files. All are worked out first, so a refusal leaves every file as it was."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from holdfast.hosts.parts import Kept, Part, unreadable
from holdfast.hosts.site import Site
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES
from holdfast.model.paths import inside
from holdfast.model.shape import Shape
from holdfast.model.text import lossless_codec
from holdfast.store import durable
from holdfast.store.places import read_file
from holdfast.store.receipts import Receipts
from holdfast.workspace import Workspace


class FileChange(Shape):
    """What happens to one file. Only a dry run has the `diff`."""

    path: str
    action: Literal["created", "changed", "removed", "unchanged"]
    diff: str | None = None


class _File:
    """A file's text before and after, `None` being no file. Its byte-order mark and any broken bytes survive."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if os.path.isdir(path):
            raise unreadable(path, "it is a folder")
        self.data = read_file(path, BATCH_BYTES)
        self._codec = lossless_codec(self.data or b"", legacy="utf-8")
        self.before = self.after = None if self.data is None else self.data.decode(*self._codec)
        self.parts: list[Part] = []

    def stripped(self, text: str | None) -> str:
        text = text or ""
        for part in reversed(self.parts):
            text = part.remove(text)
        return text

    def new_data(self) -> bytes | None:
        return None if self.after is None else self.after.encode(*self._codec)


class Edits:
    """Collects what to add to, or take out of, the files of one site."""

    def __init__(self, workspace: Workspace, site: Site) -> None:
        self._workspace = workspace
        self._site = site
        self._files: dict[Path, _File] = {}
        self._receipts = Receipts(site.repository.common_dir if site.repository else workspace.global_root / ".git")

    def add(self, parts: Iterable[Part]) -> None:
        """Put parts in, or bring them up to date."""
        for part in parts:
            file = self._file(part)
            try:
                text = part.add(file.after or "")
            except Kept as reason:
                self._workspace.warn("FILE_KEPT", f"{self._workspace.shown(part.path)} stays as it is: {reason}")
                continue
            self._change(file, text)
            if file.stripped(file.before) == (file.before or "") and file.after != file.before:
                self._receipts.note(file.path, file.stripped(file.after), file.before)

    def remove(self, parts: Iterable[Part]) -> None:
        """Take parts out."""
        files = dict.fromkeys(self._file(part) for part in parts)
        for file in files:
            self._change(file, file.stripped(file.after))

    def apply(self) -> list[FileChange]:
        """Write the files, unless this is a dry run, and say what happened to each."""
        changed = [file for file in self._files.values() if file.after != file.before]
        if changed and not self._workspace.dry_run:
            self._write(changed)
            self._receipts.save()
        return [self._report(file) for file in self._files.values() if (file.before, file.after) != (None, None)]

    def _file(self, part: Part) -> _File:
        path = real_path(self._site, part)
        if path not in self._files:
            self._files[path] = _File(path)
        self._files[path].parts.append(part)
        return self._files[path]

    def _change(self, file: _File, text: str) -> None:
        if text == (file.after or ""):
            return
        original = self._receipts.restore(file.path, text) if text == file.stripped(text) else None
        file.after = (text or None) if original is None else original

    def _write(self, files: list[_File]) -> None:
        for file in files:
            if read_file(file.path) != file.data:
                raise HoldfastError("CONFLICT", f"{file.path} changed meanwhile", "run the command again.")
            folder = next(folder for folder in file.path.parents if folder.is_dir())
            if not any(folder.iterdir()):
                self._receipts.empty_folders.add(str(folder))
        for done, file in enumerate(files):
            try:
                self._put(file, file.new_data())
            except OSError:
                for written in files[:done]:
                    with suppress(OSError):
                        self._put(written, written.data)
                raise

    def _put(self, file: _File, data: bytes | None) -> None:
        durable.write(file.path, data, executable=any(part.executable for part in file.parts))
        if data is None:
            self._remove_empty_folders(file.path)

    def _remove_empty_folders(self, path: Path) -> None:
        base = self._site.base.resolve()
        with suppress(OSError):
            for folder in path.parents:
                if base not in folder.parents or str(folder) in self._receipts.empty_folders:
                    return
                folder.rmdir()

    def _report(self, file: _File) -> FileChange:
        path = self._workspace.shown(file.path)
        if file.after == file.before:
            return FileChange(path, "unchanged")
        diff = unified(path, file.before, file.after) if self._workspace.dry_run else None
        if file.before is None:
            return FileChange(path, "created", diff)
        return FileChange(path, "removed" if file.after is None else "changed", diff)


def current_text(site: Site, part: Part) -> str:
    """What a part's file holds now."""
    return _File(real_path(site, part)).before or ""


def real_path(site: Site, part: Part) -> Path:
    """The real path of a part's file. A link in the home folder may lead anywhere; a project's must stay inside it."""
    path = Path(os.path.realpath(part.path))
    repository = site.repository
    if repository is None:
        return path
    if part.executable and path.is_relative_to(os.path.realpath(repository.common_dir / "hooks")):
        return path
    try:
        inside(path.relative_to(repository.root).as_posix())
    except (ValueError, HoldfastError):
        if part.executable:
            hint = "other repositories may share that folder. Add `holdfast hook git` to its hooks yourself."
        else:
            hint = "replace the symbolic link with a real file or folder, or use --user. Nothing was changed."
        raise HoldfastError("NOT_PERMITTED", f"{part.path} leads out of the worktree", hint) from None
    return path


def unified(path: str, before: str | None, after: str | None) -> str:
    """The diff of a file, with its secrets masked. `None` is no file."""
    from difflib import unified_diff

    from holdfast.model.secrets import mask_secrets

    old_name, new_name = ("/dev/null" if text is None else path for text in (before, after))
    old, new = (mask_secrets(text or "").encode("utf-8", "replace").decode().splitlines() for text in (before, after))
    return "\n".join(unified_diff(old, new, old_name, new_name, n=2, lineterm=""))
