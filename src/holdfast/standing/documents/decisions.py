"""The ADRs in the worktree: which are retired, and which of the current ones name a file."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from holdfast.git.removals import documents_matching
from holdfast.model.documents import RETIRED, record_status, with_successors
from holdfast.model.shape import Shape
from holdfast.model.text import decode
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.formats.front_matter import FrontMatter


class Decision(Shape):
    """An ADR."""

    path: str
    title: str


def decisions_naming(workspace: Workspace, path: str) -> list[Decision]:
    """The current ADRs that name a file, the last in a numbered folder first."""
    name = re.sub(r"[^\w -]", ".", path.rpartition("/")[2])
    store = workspace.settings.memory.dir
    if not name or not (paths := documents_matching(workspace.repository, name, store)):
        return []
    from holdfast.formats.document_places import files_named, title_of

    naming = {at: matter for at, matter in _decisions(workspace, paths).items() if path in files_named(matter, at)}
    successors = documents_matching(workspace.repository, "[Ss]uper[sc]edes|[Rr]eplaces", store) if naming else []
    statuses = _statuses(naming | _decisions(workspace, successors))
    current = [at for at in naming if record_status(statuses[at]) == "active"]
    return [Decision(at, title_of(naming[at], at)) for at in reversed(current)]


def count_decisions(workspace: Workspace, paths: Iterable[str]) -> tuple[int, int]:
    """How many of some files are ADRs, and how many of those are retired."""
    statuses = _statuses(_decisions(workspace, paths))
    return len(statuses), sum(status in RETIRED for status in statuses.values())


def _decisions(workspace: Workspace, paths: Iterable[str]) -> "dict[str, FrontMatter]":
    from holdfast.formats.document_matter import read_document_matter
    from holdfast.formats.document_places import is_decision
    from holdfast.standing.documents.choosing import among_documents, readable_documents

    files = readable_documents(workspace, among_documents(workspace, paths))
    matters = ((file.path, read_document_matter(decode(file.source))) for file in files)
    return {path: matter for path, matter in matters if is_decision(matter, path)}


def _statuses(decisions: "dict[str, FrontMatter]") -> dict[str, str]:
    from holdfast.formats.access import read_access
    from holdfast.formats.document_status import read_status

    own = {path: read_status(matter, path) for path, matter in decisions.items()}
    stated = {path: (each.status, each.successor) for path, each in own.items()}
    supersedes = {path: each.supersedes for path, each in own.items() if read_access(decisions[path])[0] != "human"}
    return {path: status for path, (status, _) in with_successors(stated, supersedes).items()}
