"""Which files are searched, and as what."""

import re
from functools import cached_property
from typing import Literal

from holdfast.model.documents import is_instruction_file
from holdfast.model.paths import Globs
from holdfast.model.records import is_record_path
from holdfast.model.settings import SearchSettings

Role = Literal["record", "page", "document"]
"""A page is a document in a store, such as core memory. Its front matter can withhold it, as a record's does."""

# Raise it when the same file is to be read differently. Every file is then read again, and its vectors are kept.
PARSER_VERSION = 7

_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc")
_RULE_SUFFIXES = (".mdc", "rules")
_NOT_OURS = (
    r"(?:^|/)(?:node_modules|bower_components|vendor|vendored|_vendor|third[-_]?party|site-packages|\.?venv|\.tox"
    r"|\.holdfast|\.changeset|(?i:changelogs?)\.d)/"
    r"|(?:^|/)(?:skills/holdfast/SKILL\.md|rules/holdfast\.mdc?)$"  # What `holdfast install` writes.
)


class Selection:
    """The rules for one repository. `folder` is where its records are."""

    def __init__(self, settings: SearchSettings, folder: str) -> None:
        self._include, self._exclude = settings.include, settings.exclude
        self.folder = folder
        plain_text = any(pattern.lower().endswith(".txt") for pattern in settings.include)
        self.suffixes = (*_SUFFIXES, *_RULE_SUFFIXES, *[".txt"] * plain_text)

    def __repr__(self) -> str:
        return f"Selection({self._include}, {self._exclude}, {self.folder!r}, {PARSER_VERSION})"

    def role(self, path: str) -> Role | None:
        """What a path of the repository is, or `None` when it is not searched."""
        role: Role | None = "document"
        if path.startswith(self.folder + "/") and (role := role_in_store(path[len(self.folder) + 1 :])) != "page":
            return role
        if not path.lower().endswith(self.suffixes) or (
            path.lower().endswith("rules") and not is_instruction_file(path)
        ):
            return None
        included, excluded, named = self._globs
        if excluded.matches(path) or (self._include and not included.matches(path)):
            return None
        return role if named.matches(path) or not re.search(_NOT_OURS, path) else None

    @cached_property
    def _globs(self) -> tuple[Globs, Globs, Globs]:
        """The last are the patterns that ask by name for something that is otherwise left out."""
        named = [pattern for pattern in self._include if re.search(_NOT_OURS, pattern)]
        return Globs(self._include, ignore_case=True), Globs(self._exclude, ignore_case=True), Globs(named)


def role_in_store(name: str) -> Role | None:
    """What a path below a store's root is. Core memory is searched as pages; a folder's index is not."""
    if is_record_path(name):
        return "record"
    hidden = name.startswith(".") or "/." in name
    return None if hidden or name.lower().endswith("/memory.md") or not name.lower().endswith(_SUFFIXES) else "page"
