"""The instruction files that an agent's host has loaded already, so that a search need not send them again."""

import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path

from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.markup import outside_fences
from holdfast.formats.rule_files import always_applies, is_read_by
from holdfast.index.corpus import Corpus
from holdfast.model.errors import HoldfastError
from holdfast.store.core_files import read_text
from holdfast.store.places import safe_path

# These hosts follow `@path` in their main file, which is often no more than that line or a link.
_MAIN_FILES = {"claude-code": "CLAUDE.md", "gemini": "GEMINI.md"}
_CODEX_BYTES = 32 * 1024


def loaded_by(host: str, root: Path, corpus: Corpus) -> set[int]:
    """Their places in the corpus. They are read from the worktree, as the host read them."""
    places = {path: place for place, path in corpus.instructions.items()}
    loaded = {path for path in places if is_read_by(host, path) and _is_loaded(host, root, path)}
    if main := _MAIN_FILES.get(host):
        target = os.path.relpath(os.path.realpath(root / main), os.path.realpath(root)).replace(os.sep, "/")
        for _, line in outside_fences(_text(root, target).split("\n")):
            loaded.update(map(posixpath.normpath, re.findall(r"(?<!\S)@([\w./-]*\w)", line)))
        loaded.add(target)
    if host == "codex" and os.path.lexists(root / "AGENTS.override.md"):
        loaded.discard("AGENTS.md")
    return {places[path] for path in loaded if path in places}


def _is_loaded(host: str, root: Path, path: str) -> bool:
    text = _text(root, path)
    is_cut_short = host == "codex" and len(text.encode("utf-8", "replace")) > _CODEX_BYTES
    return bool(text) and not is_cut_short and always_applies(read_front_matter(text), path)


def _text(root: Path, path: str) -> str:
    with suppress(HoldfastError, OSError):
        return read_text(safe_path(root, path)) or ""
    return ""
