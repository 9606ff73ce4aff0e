"""Reading an Agent Memory folder, leniently: root files are core memory, and the others are read on demand."""

from pathlib import Path

from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.index_block import INDEX, is_index
from holdfast.interop.import_batch import ImportBatch, IncomingPage, IncomingRecord
from holdfast.interop.markdown import index_prose, loose_note, note_if_hidden, whole_record
from holdfast.interop.source import SourceFolder
from holdfast.model.limits import PAYLOAD_BYTES
from holdfast.model.text import decode
from holdfast.store.core_files import markdown_in

SKILLS = "skills/"
INDEX_NOTES = "memory-notes.md"
"""The core file for what a root index says in its own words."""

# Letta's first layout has no root index, and this folder is its core memory.
_OLD_CORE = "system/"


def is_folder(folder: Path) -> bool:
    """Whether a folder has a `MEMORY.md`, or the `system/` of Letta's first layout."""
    return (folder / INDEX).is_file() or bool(markdown_in(folder / _OLD_CORE))


def read_folder(folder: Path) -> ImportBatch:
    """A folder's core files and notes. All count as unreviewed, except the records of a Holdfast store.

    Without an index or `system/` there is no core memory, and the files at the top are notes like any other.
    """
    batch = ImportBatch()
    source = SourceFolder(folder, batch)
    names = source.names("", ".md", leave=lambda name: name.startswith(SKILLS))
    if (folder / SKILLS).is_dir():
        batch.omissions.add(SKILLS, "skills belong in the agent host's own folder, such as .agents/skills/")
    has_index = any(is_index(name) and "/" not in name for name in names)
    is_old = not has_index and (folder / _OLD_CORE).is_dir()
    for name in names:
        with batch.omissions.trying(name):
            data = source.read(name, PAYLOAD_BYTES) or b""
            text = index_prose(decode(data)) if is_index(name) else decode(data)
            if is_index(name) and not text:
                continue
            if name.startswith(_OLD_CORE) if is_old else has_index and "/" not in name:
                note_if_hidden(batch, name, text)
                flat = name.removeprefix(_OLD_CORE).replace("/", "-")
                batch.pages.append(IncomingPage(name, "project", INDEX_NOTES if is_index(flat) else flat, text, False))
            elif "/" in name and {"format", "id", "status"} <= read_front_matter(text).fields.keys():
                record = whole_record(batch, name, data, name)
                batch.records.append(IncomingRecord(name, record, record.status != "candidate", data, name, exact=True))
            else:
                batch.records.append(loose_note(batch, name, text, "Agent Memory", source.modified(name)))
    return batch
