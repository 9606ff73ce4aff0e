"""Claude Code's auto memory: a folder of notes that the agent wrote for itself, with `MEMORY.md` as their index."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.index_block import is_index
from holdfast.formats.record_file import LARGEST_FILE
from holdfast.interop.import_batch import ImportBatch, IncomingRecord
from holdfast.interop.markdown import index_prose, loose_note
from holdfast.interop.source import SourceFolder
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import PAYLOAD_BYTES
from holdfast.model.records import Source
from holdfast.model.text import decode
from holdfast.store.core_files import contents_of
from holdfast.store.places import is_link, read_file

_TYPES = ("user", "feedback", "project", "reference")
_OWN_KEYS = frozenset(("metadata", "originsessionid", "node_type"))
_LONGEST_NAME = 200
_FILES_TO_TELL_BY = 20


def folder_for(project: Path) -> Path | None:
    """Where Claude Code keeps the memory of a repository, given its main worktree, if it has any."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
    # Only the user's own settings: a cloned project's could name any folder.
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError, HoldfastError):
        moved = json.loads(read_file(home / "settings.json", PAYLOAD_BYTES) or b"")["autoMemoryDirectory"]
        if (folder := Path(os.path.expanduser(moved))).is_absolute() and folder.is_dir():
            return folder
    # One hyphen for each UTF-16 unit, as JavaScript counts.
    name = re.sub("[^A-Za-z0-9]", lambda found: "-" * (1 + (ord(found[0]) > 0xFFFF)), str(project))
    pattern = f"{name[:_LONGEST_NAME]}-*" if len(name) > _LONGEST_NAME else name
    found = [folder for folder in (home / "projects").glob(f"{pattern}/memory") if folder.is_dir()]
    return found[0] if len(found) == 1 else None


def notes_below(folder: Path) -> Path | None:
    """The memory in one of Claude Code's project folders, whose other files are transcripts."""
    notes = folder / "memory"
    is_project = folder.parent.name == "projects" and re.match("-|[A-Za-z]--", folder.name)
    return notes if is_project and notes.is_dir() and not is_link(notes) else None


def is_auto_memory(folder: Path) -> bool:
    """Whether a folder is where Claude Code keeps notes, or holds notes with one of its types."""
    if folder.name == "memory" and folder.parent.parent.name == "projects":
        return True
    for name in contents_of(folder).files[:_FILES_TO_TELL_BY]:
        with suppress(OSError, HoldfastError):
            if _facts(decode(read_file(folder / name, LARGEST_FILE) or b"")).get("type") in _TYPES:
                return True
    return False


def read_folder(folder: Path) -> ImportBatch:
    """Each note as a candidate. Any prose in `MEMORY.md` becomes one more."""
    batch = ImportBatch()
    batch.is_private = True
    source = SourceFolder(folder, batch)
    for name in source.names("", ".md"):
        with batch.omissions.trying(name):
            text = decode(source.read(name, LARGEST_FILE) or b"")
            if is_index(name) and not (text := index_prose(text)):
                continue
            note = loose_note(batch, name, text, "Claude Code auto memory", source.modified(name), _OWN_KEYS)
            batch.records.append(_typed(note, _facts(text)))
    return batch


def _facts(text: str) -> dict[str, str]:
    """A note's front matter. Later versions nest part of it under `metadata`."""
    fields = read_front_matter(text).fields
    nested = fields.get("metadata")
    given = fields | (nested if isinstance(nested, dict) else {})
    return {key.lower(): value for key, value in given.items() if isinstance(value, str) and value}


def _typed(note: IncomingRecord, facts: dict[str, str]) -> IncomingRecord:
    record, kind, session = note.record, facts.get("type"), facts.get("originsessionid")
    is_slug = re.fullmatch(r"[a-z0-9]+(?:[-_][a-z0-9]+)+", record.title)
    return note.replace(
        record=record.replace(
            title=re.sub("[-_]", " ", record.title).capitalize() if is_slug else record.title,
            kind="procedure" if kind == "feedback" else record.kind,
            scope="global" if kind == "user" else "project",
            tags=[*record.tags, kind] if kind else record.tags,
            sources=record.sources + [Source("conversation", f"Claude Code session {session}")] * bool(session),
            created=facts.get("created") or facts.get("modified") or record.created,
            proposed_by="agent:claude-code",
        )
    )
