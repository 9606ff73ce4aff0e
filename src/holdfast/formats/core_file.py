"""A file of core memory, and what an agent may be given of it."""

import re
from pathlib import Path

from holdfast.formats.front_matter import FrontMatter, read_front_matter
from holdfast.formats.index_block import ROOT_HEADING, authored, is_index
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.shape import Shape
from holdfast.model.text import one_line

# The keys that can keep a file from agents; and a conflict marker, or such a key that is nested or misplaced.
_RESTRICTING_KEYS = frozenset(("access", "status", "expires", "format"))
_MAY_BE_RESTRICTED = r"""(?i)<{7}|>{7}|(?:access|status)[\s"']*+[:=\uff1a]"""


class CoreFile(Shape):
    """A root file of a store as it is loaded. `path` is as results give it, and `label` names an attached store."""

    scope: str
    file: Path
    path: str
    text: str
    description: str = ""
    label: str | None = None


class Page(Shape):
    """What a Markdown file of a store holds. `hidden` keeps even its name from agents; `problem` is for a warning."""

    body: str
    description: str = ""
    served: bool = True
    hidden: bool = False
    read_only: bool = False
    problem: tuple[str, str] | None = None


def is_core_name(name: str) -> bool:
    """Whether a path relative to a store's root is always loaded."""
    return "/" not in name and not name.startswith(".") and name.lower().endswith(".md")


def read_page(text: str, path: str, now: float) -> Page:
    """Split a file into its body and what its front matter rules. The rules are those of a record."""
    matter = read_front_matter(text)
    description, read_only = matter.fields.get("description"), matter.fields.get("read_only")
    body = authored(matter.body) if is_index(path) else matter.body
    page = Page(
        body="" if is_index(path) and body.strip() == ROOT_HEADING else body.strip("\n").rstrip(),
        description=one_line(description) if isinstance(description, str) else "",
        read_only=isinstance(read_only, str) and read_only.lower() in ("true", "yes"),
    )
    return _with_record_rules(page, text, path, now) if may_be_restricted(text, matter) else page


def is_hidden(text: str) -> bool:
    """Whether a store's file, of any kind, is human-only."""
    return read_page(text, "", 0).hidden


def may_be_restricted(text: str, matter: FrontMatter) -> bool:
    """Whether a store's file has to be read as a record is, to tell who may have it."""
    return bool(matter.flaws or _RESTRICTING_KEYS & matter.fields.keys() or re.search(_MAY_BE_RESTRICTED, text))


def _with_record_rules(page: Page, text: str, path: str, now: float) -> Page:
    from holdfast.formats.access import may_restrict
    from holdfast.formats.record_file import conflict_line, read_record
    from holdfast.model.access import is_human_only, may_retrieve

    reading = read_record(text[:RECORD_BYTES], path)
    record, problem = reading.record, reading.problem and (reading.problem.code, str(reading.problem))
    if line := conflict_line(text):
        record, problem = None, ("FILE_SKIPPED", f"{path}:{line}: it has merge conflict markers, and is left out")
    if record is None:
        return page.replace(served=False, hidden=may_restrict(text), problem=problem)
    served = may_retrieve(record, is_agent=True, now=now)
    return page.replace(served=served, hidden=is_human_only(record), problem=problem)
