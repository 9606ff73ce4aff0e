"""Findings that a person has judged harmless. Each is an empty file in this clone, named by the finding's key."""

import os
from collections.abc import Iterable
from pathlib import Path

from holdfast.model.records import Record, derived_id, text_digest
from holdfast.review.findings import Finding
from holdfast.store import durable
from holdfast.workspace import Workspace

_OF_JUDGEMENT = ("CONTRADICTION", "DUPLICATE", "BROKEN_SOURCE", "OLD_CHECKPOINT", "NEVER_USEFUL", "UNANSWERED")


def with_keys(findings: Iterable[Finding], records: Iterable[Record]) -> list[Finding]:
    """The findings, with a key for each that can be dismissed. An edit to its records gives it a new one."""
    by_id = {record.id: record for record in records}

    def key(finding: Finding) -> str:
        texts = [text_digest(by_id[name].title, by_id[name].body) for name in finding.ids if name in by_id]
        # Other messages have a count of days or uses in them, which grows.
        subject = finding.message if finding.code == "BROKEN_SOURCE" else finding.fix
        return derived_id(repr([finding.code, subject, finding.ids, texts]))

    return [each.replace(key=key(each)) if each.code in _OF_JUDGEMENT else each for each in findings]


def dismissed_keys(workspace: Workspace) -> set[str]:
    """The keys of the dismissed findings."""
    return set(os.listdir(folder)) if (folder := _folder(workspace)).is_dir() else set()


def set_dismissed(workspace: Workspace, finding: Finding, *, dismissed: bool) -> None:
    """Dismiss a finding, or bring it back."""
    if finding.key:
        durable.write(_folder(workspace) / finding.key, b"" if dismissed else None)


def _folder(workspace: Workspace) -> Path:
    """Beside the control plane and not in it, so nothing syncs it."""
    return workspace.cache_dir.parent / "dismissed"
