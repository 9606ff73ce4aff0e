"""Writing an Agent Memory folder, strictly: Letta's default rules accept whatever goes in."""

import posixpath
import re
from urllib.parse import quote

from holdfast.formats.index_block import INDEX, is_index
from holdfast.formats.yaml_values import write_inline
from holdfast.interop.agent_memory import INDEX_NOTES, SKILLS
from holdfast.interop.import_batch import Omissions
from holdfast.model.records import Record
from holdfast.model.shape import Shape
from holdfast.model.text import one_line

DEEPEST = 2
FILE_CHARACTERS = 20_000
CORE_CHARACTERS = 65_536

# What is left of a file for its text, after its front matter or heading and the link to its next part.
_TEXT_CHARACTERS = FILE_CHARACTERS - 3_000
# The root index has at most this much of its author's text, and this much of links.
_ROOT_HALF = 4_000
_OVERFLOW = "core"


class Note(Shape):
    """A file to export, by its path in its store. `body` has no front matter; for a skill it is the whole file."""

    path: str
    name: str
    description: str
    body: str


def note_of(record: Record, path: str, description: str) -> Note:
    """A record as a note. Front matter has room for two keys only, so what else is known of it follows the text."""
    facts = {
        "Kind": record.kind,
        "Tags": ", ".join(record.tags),
        "Also called": ", ".join(record.aliases),
        "Sources": "; ".join(source.reference for source in record.sources),
        "Applies to": ", ".join(anchor.target for anchor in record.anchors),
        **{f"Delivery, {label}": text for label, text in record.delivery().items()},
        "Created": record.created,
        "Expires": record.expires,
        "Approved by": record.approved_by,
        "Holdfast id": record.id,
    }
    footer = "\n".join(f"- {label}: {one_line(text)}" for label, text in facts.items() if text)
    return Note(
        path, record.title, description or opening_line(record.prose), f"{record.body}\n\n{footer}".lstrip("\n")
    )


def opening_line(body: str) -> str:
    """The first line of a text that is not a heading, without a bullet."""
    line = next((line for line in body.split("\n") if line.strip() and not line.startswith("#")), "")
    return line.removeprefix("- ")


def write_folder(notes: list[Note], omissions: Omissions) -> dict[str, str]:
    """The text of each file by its path. The root index comes last: it is what marks the folder as complete."""
    folder = _Folder(omissions)
    for note in notes:
        folder.add(note)
    return folder.finished()


class _Folder:
    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        self._files: dict[str, str] = {}
        self._taken: set[str] = set()
        self._spellings: dict[str, str] = {}
        self._links: dict[str, list[str]] = {"": []}
        self._prose: dict[str, str] = {}
        self._core_room = CORE_CHARACTERS - 2 * _ROOT_HALF - 200

    def add(self, note: Note) -> None:
        if note.path.startswith(SKILLS):
            self._files.setdefault(note.path, note.body)
            return
        *parents, file = note.path.split("/")
        if is_index(file):
            if len(parents) <= DEEPEST and len(note.body) <= _ROOT_HALF:
                folder = self._folder(parents)
                if self._prose.setdefault(folder, note.body) == note.body:
                    return
            file = INDEX_NOTES
        stem = "-".join([*parents[DEEPEST:], file[:-3]])
        if len(parents) > DEEPEST:
            self._omissions.partly(note.path, f"it is moved up, since folders go {DEEPEST} deep at most")
        if not parents:
            size = len(note.body) + len(_pieces(note.body)) * (FILE_CHARACTERS - _TEXT_CHARACTERS)
            if size > self._core_room:
                self._omissions.partly(note.path, f"core memory is full, so it is read on demand from {_OVERFLOW}/")
                parents = [_OVERFLOW]
        folder = self._folder(parents[:DEEPEST])
        name = one_line(note.name, 100) or "Untitled"
        first = self._write(folder, stem, name, one_line(note.description, 160) or name, note.body)
        self._links[folder].append(_link(name, first))

    def finished(self) -> dict[str, str]:
        for folder in sorted(self._links, reverse=True):
            opening = self._prose.get(folder) or f"# {folder.rpartition('/')[2].capitalize() or 'Memory'}"
            # An index must not look as if it had front matter.
            opening = f"# Memory\n\n{opening}" if opening.startswith("---") else opening
            links = "\n".join(sorted(self._links[folder]))
            first, *rest = _pieces(links, _TEXT_CHARACTERS - _ROOT_HALF if folder else _ROOT_HALF)
            if rest and folder:
                more = self._write(folder, "index", "Index, continued", "The other files here.", "\n".join(rest))
                first += "\n" + _link("The other files", more)
            elif rest:
                first += "\n\nThere are more files and folders beside this one."
            self._files[posixpath.join(folder, INDEX)] = f"{opening}\n\n{first}".rstrip() + "\n"
        return self._files

    def _folder(self, parents: list[str]) -> str:
        """The folder with these names, spelled as it first was, and linked from the one above."""
        folder = ""
        for name in parents:
            above, name = folder, _portable(name)
            # Only a store's own `skills/` is exempt from the rules, and no folder may take a file's name.
            name += "_" * (name.lower().endswith(".md") or (not above and name.lower() == SKILLS[:-1]))
            path = posixpath.join(above, name)
            folder = self._spellings.setdefault(path.lower(), path)
            if folder not in self._links:
                self._links[folder] = []
                self._links[above].append(_link(f"{name}/", f"{name}/{INDEX}"))
        return folder

    def _write(self, folder: str, stem: str, name: str, description: str, body: str) -> str:
        """Write a text as one file or as a chain of them, and give the name of the first."""
        pieces = _pieces(body)
        files = [self._free_name(folder, _portable(stem)) for _ in pieces]
        for number, piece in enumerate(pieces, 1):
            title = name if len(pieces) == 1 else f"{name} (part {number} of {len(pieces)})"
            fields = {"name": title, "description": description}
            header = "".join(f"{key}: {write_inline(text, nested=False)}\n" for key, text in fields.items())
            onward = f"\n\n[Continued]({quote(files[number])})" if number < len(pieces) else ""
            text = f"---\n{header}---\n{piece}{onward}\n"
            self._files[posixpath.join(folder, files[number - 1])] = text
            self._core_room -= 0 if folder else len(text)
        return files[0]

    def _free_name(self, folder: str, stem: str) -> str:
        file, number = f"{stem}.md", 1
        while is_index(file) or posixpath.join(folder, file).lower() in self._taken:
            number += 1
            file = f"{stem}-{number}.md"
        self._taken.add(posixpath.join(folder, file).lower())
        return file


def _pieces(text: str, size: int = _TEXT_CHARACTERS) -> list[str]:
    """The text in pieces of at most a size, cut between paragraphs or lines where it can be."""
    pieces = []
    while len(text) > size:
        cut = next((at for mark in ("\n\n", "\n") if (at := text.rfind(mark, size // 2, size)) > 0), size)
        pieces.append(text[:cut])
        text = text[cut:].lstrip("\n")
    return [*pieces, text]


def _portable(name: str) -> str:
    legal = re.sub(r'[<>:"\\|?*\x00-\x1f\ud800-\udfff]', "-", name).encode()[:120].decode(errors="ignore")
    return legal.strip(". ") or "untitled"


def _link(title: str, target: str) -> str:
    escaped = re.sub(r"[\\\[\]<>`]", r"\\\g<0>", title)
    return f"- [{escaped}]({quote(target)})"
