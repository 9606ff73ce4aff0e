"""Agent hosts' rule files as procedures. A rule's globs become the record's `applies`."""

import re
from pathlib import Path

from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.record_file import LARGEST_FILE
from holdfast.formats.rule_files import GLOB_KEYS, always_applies, rule_globs
from holdfast.interop.import_batch import ImportBatch, IncomingRecord
from holdfast.interop.markdown import foreign_note
from holdfast.interop.source import SourceFolder
from holdfast.model.documents import is_instruction_file
from holdfast.model.text import decode

_PLACES = (
    *(".cursor/rules", ".claude/rules", ".windsurf/rules", ".roo/rules", ".github/instructions", ".kiro/steering"),
    *(".clinerules", ".cursorrules", ".windsurfrules", ".roorules"),
)
_SUFFIXES = (".md", ".mdc")
_HOSTS_KEYS = frozenset((*GLOB_KEYS, "alwaysapply", "trigger", "inclusion"))
_MOST_GLOBS = 200


def is_rules(path: Path) -> bool:
    """Whether a path is a rule file, or a folder of them."""
    if path.is_dir():
        return is_instruction_file(f"{path.as_posix()}/a.md") or any(path.glob("*.mdc"))
    return path.suffix == ".mdc" or is_instruction_file(path.as_posix())


def rules_in(project: Path) -> list[str]:
    """A project's rule files and folders, less a folder that has only the rule which `holdfast install` wrote."""
    folders = (place for place in _PLACES if (project / place).is_dir())
    filled = [place for place in folders if any(file.stem != "holdfast" for file in (project / place).glob("*"))]
    return filled + [place for place in _PLACES if (project / place).is_file()]


def read_rules(path: Path) -> ImportBatch:
    """The rules in a file, in a folder, or anywhere that hosts keep them in a project."""
    batch = ImportBatch()
    source = SourceFolder(path if path.is_dir() else path.parent, batch)
    for place in (rules_in(path) or [""]) if path.is_dir() else [path.name]:
        is_folder = (source.root / place).is_dir()
        for name in (
            source.names(place, _SUFFIXES, lambda name: Path(name).stem == "holdfast") if is_folder else [place]
        ):
            with batch.omissions.trying(name):
                text = decode(source.read(name, LARGEST_FILE) or b"")
                batch.records.append(_rule(batch, name, text, source.modified(name)))
    return batch


def _rule(batch: ImportBatch, name: str, text: str, modified: float) -> IncomingRecord:
    matter = read_front_matter(text)
    note = foreign_note(batch, name, text, "Rule", modified, _HOSTS_KEYS)
    globs = [plain for glob in rule_globs(matter) for plain in _without_braces(glob.lstrip("/"))]
    if negated := [glob for glob in globs if glob.startswith("!")]:
        batch.omissions.partly(name, f"`applies` has no exceptions, so {', '.join(negated)} is left out")
    applies = ["**"] if always_applies(matter, name) else [glob for glob in globs if glob not in negated]
    return note.replace(record=note.record.replace(kind="procedure", applies=applies or None))


def _without_braces(glob: str) -> list[str]:
    """`*.{ts,tsx}` as two globs."""
    globs = [glob]
    while len(globs) < _MOST_GLOBS and (found := re.search(r"\{([^{}]*)\}", globs[0])):
        first = globs.pop(0)
        globs += [first[: found.start()] + choice.strip() + first[found.end() :] for choice in found[1].split(",")]
        globs.sort(key=lambda each: "{" not in each)
    return globs
