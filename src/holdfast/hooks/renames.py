"""Whether an edit or a command took away a file, a symbol or a script that an instruction file names."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from holdfast.hooks.framing import inert_line
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import MIB
from holdfast.model.text import decode
from holdfast.store.conversations import Conversation
from holdfast.store.places import files_below, is_link, read_file, safe_path
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.formats.mentions import Mention

_IN_ANY_FOLDER = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_AT_THE_ROOT = (".claude/CLAUDE.md", ".github/copilot-instructions.md", ".cursorrules", ".clinerules", ".windsurfrules")
_RULE_FOLDERS = (".claude/rules", ".cursor/rules", ".github/instructions", ".clinerules", ".windsurf/rules")
_OLD_KEYS = ("old_string", "oldString", "old_str", "old_text", "oldText")
_PATCH_KEYS = ("command", "cmd", "input", "patch", "patchText")
_DEFINED = (
    r"\b(?:def|class|function|func|fn|fun|type|struct|enum|trait|interface) +(?:\([^()\n]*\) *)?(\w+)"
    r"|^(?:(?:export|pub) +)?(?:const|let|var) +(\w+)"
    r'|^(\w[\w-]*) *[:=]|^[ \t]*"([\w:.-]+)" *:'
)
_MANIFEST_OF = {"package.json": ("npm", "pnpm", "yarn", "bun"), "makefile": ("make",), "justfile": ("just",)}
_MOST_TOLD = 5


def about_renames(
    workspace: Workspace, conversation: Conversation, arguments: dict[str, Any], edited: list[str]
) -> str:
    """The lines of instruction files that a tool call has just left behind, each once in a conversation."""
    root = workspace.repository.root
    vanished = [path for path in edited if not os.path.lexists(root / path)]
    lost = _lost_names(workspace, arguments, [path for path in edited if path not in vanished])
    clues = {*lost, *(path.rpartition("/")[2] for path in vanished)}
    lines = []
    for document in _instruction_files(workspace, edited) if clues else ():
        text = _text(workspace, document)
        if any(clue in text for clue in clues):
            for mention, outcome in _left_behind(workspace, document, text, vanished, lost):
                if conversation.tell(f"dead-{document}-{mention.text}"):
                    place = f"{inert_line(document, 200)}:{mention.line}"
                    lines.append(f"- {place} names `{inert_line(mention.text, 200)}`, {inert_line(outcome, 240)}")
    advice = "If that is to stay, update the instructions too: `holdfast check --docs --fix` rewrites what moved."
    return "\n".join(["After this change:", *lines[:_MOST_TOLD], advice]) if lines else ""


def _lost_names(workspace: Workspace, arguments: dict[str, Any], paths: list[str]) -> dict[str, str]:
    """The names that the replaced text defined and the edited files no longer have, each with one of those files."""
    names = set(_replaced_names(arguments))
    code = [path for path in paths if not path.lower().endswith((".md", ".mdc", ".mdx", ".rst", ".txt"))]
    if not names or not code:
        return {}
    text = "\n".join(_text(workspace, path) for path in code)
    return {
        name: code[0] for name in names if name not in text or not re.search(rf"\b{re.escape(name)}\b(?![:-]\w)", text)
    }


def _replaced_names(arguments: dict[str, Any]) -> Iterator[str]:
    edits = arguments.get("edits")
    replaced = [
        each.get(key)
        for each in (arguments, *(edits if isinstance(edits, list) else ()))
        if isinstance(each, dict)
        for key in _OLD_KEYS
    ]
    for script in (str(arguments[key]) for key in _PATCH_KEYS if key in arguments):
        replaced += [line[1:] for line in script.split("\n") if line.startswith("-")]
        yield from re.findall(r"\bs[/|](?:\\[b<]|def |class )?(\w+)(?:\\[b>])?[/|]", script) if " -" in script else ()
    for text in replaced:
        if isinstance(text, str):
            yield from [text] if text.isidentifier() else _defined_in(text)


def _defined_in(text: str) -> list[str]:
    return [each[each.lastindex or 1] for each in re.finditer(_DEFINED, text[:MIB], re.MULTILINE)]


def _instruction_files(workspace: Workspace, edited: list[str]) -> list[str]:
    """Those at the root and above the edited files. A hook has no time to list the repository."""
    folders = {"/".join(parts[:depth]) for path in edited for parts in [path.split("/")] for depth in range(len(parts))}
    found = [f"{folder}/{name}".lstrip("/") for folder in sorted(folders) for name in _IN_ANY_FOLDER]
    for folder in _RULE_FOLDERS:
        if (
            os.path.isdir(place := workspace.repository.root / folder)
            and not is_link(place)
            and not is_link(place.parent)
        ):
            found += [f"{folder}/{name}" for name in files_below(place)[:100]]
    return [*found, *_AT_THE_ROOT]


def _text(workspace: Workspace, path: str) -> str:
    try:
        return decode(read_file(safe_path(workspace.repository.root, path), 2 * MIB) or b"")
    except (HoldfastError, OSError):
        return ""


def _left_behind(
    workspace: Workspace, document: str, text: str, vanished: list[str], lost: dict[str, str]
) -> Iterator[tuple["Mention", str]]:
    from holdfast.formats.mentions import mentions, places_of

    if "access" in text.lower():
        from holdfast.hooks.documents import current_matter

        if current_matter(workspace, document) is None:
            return
    root = workspace.repository.root
    for mention in mentions(text, document):
        if mention.kind in ("link", "path"):
            places = places_of(mention, document)
            gone = (place for place in places if any(f"{place}/".startswith(f"{path}/") for path in vanished))
            place = next(gone, None)
            if place and not any(os.path.lexists(root / each) for each in places) and _is_committed(workspace, place):
                yield mention, "which is no longer there"
        elif mention.kind == "script":
            path = lost.get(mention.name, "")
            if mention.within in _MANIFEST_OF.get(path.rpartition("/")[2].lower(), ()):
                yield mention, f"which is no longer in {path}"
        else:
            for word in filter(lost.__contains__, re.findall(r"\w+", mention.name)):
                if word in _defined_in(_committed_text(workspace, lost[word])):
                    yield mention, f"and `{word}` is no longer in {lost[word]}"


def _committed_text(workspace: Workspace, path: str) -> str:
    """A file as HEAD has it, which tells a lost definition from a lost use."""
    from holdfast.git.removals import committed_file

    return decode(committed_file(workspace.repository, path))


def _is_committed(workspace: Workspace, path: str) -> bool:
    """Removing a generated file leaves no instruction behind. Git is asked only when there is something to tell."""
    from holdfast.git.removals import has_path

    head = workspace.repository.head()
    return head is not None and has_path(workspace.repository, head, path)
