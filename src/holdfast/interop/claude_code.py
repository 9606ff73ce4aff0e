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
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.limits import PAYLOAD_BYTES
from holdfast.model.records import Source
from holdfast.model.text import decode, folded, printable
from holdfast.store.core_files import contents_of
from holdfast.store.places import is_link, read_file

_TYPES = ("user", "feedback", "project", "reference")
_OWN_KEYS = frozenset(("metadata", "originsessionid", "node_type"))
_SESSION = "Claude Code session "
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
    name = _folder_name(str(project))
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


def leave_out_other_projects(batch: ImportBatch, folder: Path, project: Path) -> None:
    """Paths such as `my-app` and `my/app` share one folder. Only the transcripts beside it tell whose a note is."""
    places = {file.stem: place for file in folder.parent.glob("*.jsonl") if (place := _started_in(file))}
    others = {
        session: place
        for session, place in places.items()
        if _folder_name(place) == _folder_name(str(project)) and folded(place) != folded(str(project))
    }
    if not others:
        return
    sessions = {_SESSION + session: others.get(session) for session in places}
    kept = []
    for note in batch.records:
        known = [sessions[each.reference] for each in note.record.sources if each.reference in sessions]
        if known and known[0]:
            batch.omissions.add(note.origin, f"it is a note of {known[0]}; name the folder to import it anyway")
        else:
            kept.append(note)
    batch.records = kept
    shared = f"Claude Code also keeps the notes of {min(others.values())} in this folder; check whose each one is"
    batch.notices.append(Notice("SHARED_FOLDER", printable(shared)))


def _started_in(transcript: Path) -> str | None:
    with suppress(OSError, ValueError):
        if transcript.is_file():
            with transcript.open("rb") as file:
                found = re.search(rb'"cwd": ?("(?:[^"\\]|\\.){1,4096}")', file.read(PAYLOAD_BYTES // 4))
            return str(json.loads(found[1])) if found else None
    return None


def _folder_name(path: str) -> str:
    """One hyphen for each other UTF-16 unit, as JavaScript counts."""
    return re.sub("[^A-Za-z0-9]", lambda found: "-" * (1 + (ord(found[0]) > 0xFFFF)), path)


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
            sources=record.sources + [Source("conversation", f"{_SESSION}{session}")] * bool(session),
            created=facts.get("created") or facts.get("modified") or record.created,
            proposed_by="agent:claude-code",
        )
    )
