"""Build the corpus of a snapshot's sources, reading only the files that the index has not seen."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from holdfast.git.documents import blob_id, committed
from holdfast.git.lfs import lfs_object
from holdfast.git.objects import blobs, sizes
from holdfast.git.repository import Repository, is_object_id
from holdfast.index import contents, corpus, pruning
from holdfast.index.database import Index, select_in, transaction
from holdfast.index.selection import PARSER_VERSION, Role
from holdfast.index.sources import DiskFile, Sources
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import DOCUMENT_BYTES, size_text
from holdfast.model.text import counted, is_legacy, legacy_notice
from holdfast.store.places import read_file, safe_path

Progress = Callable[[str, int, int], None]
_BATCH = 500


class File(NamedTuple):
    """One member of a corpus. `data` is there when it came from the disk and not from the commit."""

    store: str
    path: str
    role: Role
    blob: str
    data: bytes | None = None

    @property
    def key(self) -> bytes:
        """Its key in the index."""
        return f"{self.store}\0{self.path}\0{self.role}\0{self.blob}\0{PARSER_VERSION}".encode(
            "utf-8", "surrogateescape"
        )

    @property
    def shown(self) -> str:
        """The path as text, even when its bytes are not UTF-8."""
        return self.path.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def blob_in(key: bytes) -> str:
    """The blob that a `File.key` names."""
    return key.split(b"\0")[-2].decode()


class Build:
    """The files of one corpus."""

    def __init__(self, index: Index, sources: Sources) -> None:
        self._index = index
        self._sources = sources
        self.problems: list[corpus.Problem] = []
        self.files = {file.key: file for file in self._listed()}
        known = {key for (key,) in select_in(index, "SELECT key FROM documents WHERE key IN", list(self.files))}
        self.unseen = [file for key, file in self.files.items() if key not in known]

    def run(self, progress: Progress) -> corpus.Corpus:
        """Store what is new, a batch at a time, so that an interrupted build keeps its work."""
        reading, done = self._from_lfs(self._read()), 0
        while batch := [prepared(file, data) for file, data in islice(reading, _BATCH)]:
            contents.add(self._index, batch)
            done += len(batch)
            progress("Indexing", done, len(self.unseen))
        members = {key: file.data is not None and file.store == "project" for key, file in self.files.items()}
        with transaction(self._index):
            built = corpus.assemble(self._index, members, self.problems)
            corpus.save(self._index, self._sources.key, self._sources.commit, built)
        pruning.trim(self._index, len(built.chunks))
        return built

    def _listed(self) -> Iterator[File]:
        sources, role_of = self._sources, self._sources.selection.role
        tree = {}
        if sources.repository and sources.commit:
            tree = committed(sources.repository, sources.commit, sources.selection.suffixes)
        for disk_file in sources.on_disk:
            was = tree.pop(disk_file.path, None) if disk_file.store == "project" else None
            if (data := self._from_disk(disk_file)) is not None:
                blob = blob_id(data, like=sources.commit)
                yield File(disk_file.store, disk_file.path, disk_file.role, blob, None if blob == was else data)
        yield from (File("project", path, role, blob) for path, blob in tree.items() if (role := role_of(path)))

    def _from_disk(self, disk_file: DiskFile) -> bytes | None:
        try:
            return read_file(safe_path(disk_file.base, disk_file.path), DOCUMENT_BYTES) if disk_file.stamp else None
        except HoldfastError as error:
            too_large = error.code == "LIMIT_EXCEEDED"
            reason = f"it is larger than {size_text(DOCUMENT_BYTES)}" if too_large else error.message
        except OSError as error:
            reason = error.strerror or "it cannot be read"
        self._skip(File(disk_file.store, disk_file.path, disk_file.role, ""), reason)
        return None

    def _read(self) -> Iterator[tuple[File, bytes]]:
        waiting: dict[str, list[File]] = {}
        for file in self.unseen:
            if file.data is None:
                waiting.setdefault(file.blob, []).append(file)
            else:
                yield file, file.data
        if waiting and self._sources.repository:
            for blob, data in blobs(self._sources.repository, list(waiting), DOCUMENT_BYTES):
                yield from ((file, data) for file in waiting.pop(blob))
        if waiting and self._sources.repository:
            self._leave_out(self._sources.repository, [file for files in waiting.values() for file in files])

    def _leave_out(self, repository: Repository, files: list[File]) -> None:
        too_large = sizes(repository, {file.blob for file in files})
        for file in files:
            del self.files[file.key]
            if file.blob in too_large:
                self._skip(file, f"it is larger than {size_text(DOCUMENT_BYTES)}")
        if missing := [file for file in files if file.blob not in too_large]:
            named = [file.shown for file in missing if file.role == "document"][:3]
            text = f"{counted(len(missing), 'file is', 'files are')} not searched, because this "
            text += "partial clone has not fetched the content" if repository.is_partial else "clone lacks the content"
            text += f": {', '.join(named)}{', ...' * (len(missing) > len(named))}" if named else ""
            self.problems.insert(0, corpus.Problem("FILE_SKIPPED", text, awaited=[file.blob for file in missing]))

    def _from_lfs(self, files: Iterator[tuple[File, bytes]]) -> Iterator[tuple[File, bytes]]:
        """The files, with the content in place of each Git LFS pointer."""
        repository = self._sources.repository
        for file, data in files:
            content: bytes | None = data
            awaited = []
            if repository and (stored := lfs_object(repository, data)):
                try:
                    content, awaited = read_file(stored, DOCUMENT_BYTES), [os.fspath(stored)]
                except (HoldfastError, OSError):
                    content = None
            if content is None:
                del self.files[file.key]
                reason = f"it is in Git LFS, and is not fetched or is larger than {size_text(DOCUMENT_BYTES)}"
                self._skip(file, reason, awaited)
            else:
                yield file, content

    def _skip(self, file: File, reason: str, awaited: Sequence[str] = ()) -> None:
        # A record's file is named after its title, and an unread record may be human-only.
        text = f"{file.shown} is not searched: {reason}"
        self.problems.append(corpus.Problem("FILE_SKIPPED", text, file.role == "record", awaited))


def has_arrived(repository: Repository, awaited: list[str]) -> bool:
    """Whether the clone now has something that a corpus was built without."""
    blob_ids = list(filter(is_object_id, awaited))
    return any(map(os.path.isfile, set(awaited) - set(blob_ids))) or bool(blob_ids and sizes(repository, blob_ids))


def prepared(file: File, data: bytes) -> contents.Added:
    """A file, parsed and ready to be stored."""
    from holdfast.index.documents import from_document, from_page, from_record

    scope = file.store.partition(":")[0]
    if file.role == "record":
        document = from_record(data, file.shown, scope)
    else:
        document = (from_page if file.role == "page" else from_document)(data, file.shown)
    if document.chunks and not document.problem and is_legacy(data):
        problem = corpus.Problem("LEGACY_ENCODING", legacy_notice(file.shown), for_people=document.access != "all")
        document = document._replace(problem=problem)
    return contents.Added(file.key, file.store, file.shown, document)
