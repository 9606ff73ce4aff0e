"""Sources that no longer lead anywhere. Only files and commits are checked: an audit uses no network."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from holdfast.model.records import Record, Source
from holdfast.review.findings import Finding, about, quoted
from holdfast.review.project_files import in_project
from holdfast.workspace import Workspace

_PLACE_WITHIN = re.compile(r"#.*|::.*|:L?\d+(?:[-:]L?\d+)?$| +[(§].*")
_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")


def broken_sources(workspace: Workspace, records: list[Record]) -> Iterator[Finding]:
    """Findings for cited files and commits that are missing. Global and attached records are not checked."""
    cited = [
        (record, source) for record in records if record.scope in ("project", "local") for source in record.sources
    ]
    if not cited or workspace.found_repository is None:
        return
    commits = [(record, source.reference) for record, source in cited if _is_lasting_commit(record, source)]
    missing = _missing_commits(workspace, list({commit for _, commit in commits}))
    for record, commit in commits:
        if commit in missing:
            yield about(record, "BROKEN_SOURCE", f"cites commit {commit}, which is not in this repository", "edit")
    for record, source in cited:
        if source.kind == "document" and _is_missing_file(workspace, record, source.reference):
            yield about(record, "BROKEN_SOURCE", f"cites {quoted(source.reference)}, which does not exist", "edit")


def _is_lasting_commit(record: Record, source: Source) -> bool:
    """Whether a source cites a commit that should still exist. A session's HEAD may be lost to a squash merge."""
    from_session = any(
        other.kind == "conversation" and other.reference.startswith("session ") for other in record.sources
    )
    return source.kind == "commit" and not from_session and _COMMIT.fullmatch(source.reference) is not None


def _missing_commits(workspace: Workspace, commits: list[str]) -> set[str]:
    repository = workspace.repository
    if not commits or (repository.common_dir / "shallow").exists():
        return set()
    answers = repository.git("cat-file", "--batch-check", stdin="".join(f"{name}\n" for name in commits).encode())
    return {line.split()[0] for line in answers.decode().splitlines() if line.endswith(" missing")}


def _is_missing_file(workspace: Workspace, record: Record, reference: str) -> bool:
    """Whether the reference has the form of a path in this project, and none of its readings exists."""
    path = _PLACE_WITHIN.sub("", reference)
    if "://" in reference or path.startswith(("/", "~")) or not re.search(r"^\S*/|\.[A-Za-z]\w{0,4}$", path):
        return False
    readings = (
        reference,
        path,
        unquote(path),
        posixpath.normpath(posixpath.join(posixpath.dirname(record.path), path)),
    )
    return not any(in_project(workspace, reading) for reading in dict.fromkeys(readings))
