"""Choosing the few commits that explain some code: reverts, fixes that give a reason, and its introduction."""

import math
import re
import time

from holdfast.anchors.file import File
from holdfast.git.command import GitError
from holdfast.git.file_versions import blamed, versions
from holdfast.git.log import changes_of, shallow_commits
from holdfast.git.repository import Repository
from holdfast.history.code_past import definitions_at, lineage_of, read_commits, readable
from holdfast.history.commits import CHANGE, NOISE, History
from holdfast.history.disclosure import Disclosure
from holdfast.history.reading import read_history
from holdfast.index.commits import Commit
from holdfast.model.anchors import Target
from holdfast.model.code_history import CodeCommit, Role
from holdfast.workspace import Workspace

_MOST = 5
_MOST_OF_A_ROLE = 2
_LEAST = 3
_MOST_WEIGHED = 1000
_SECONDS = 3.0

_FIX = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|regression|crash\w*|panic\w*|race|deadlock|hang|leak|overflow|corrupt\w*"
    r"|work ?around|retry|avoid|prevent|guard|handle|tolerate|don't|do not|never|security|CVE-\d+)\b",
    re.I,
)
_CHORE = re.compile(
    r"\b(?:typos?|spelling|lints?|clippy|checkstyle|flake8|mypy|warnings?|(?:java)?doc(?:s|strings?|tests?)?|comments?"
    r"|style|formatting|imports?|clean ?up|copyright|licen[sc]e|bump|rename|move|inline|extract|refactor\w*)\b",
    re.I,
)
_REASON = re.compile(
    r"\b(?:because|otherwise|since|so that|due to|in order to|caus(?:e[sd]|ing)|(?:can|could|would|may|will) cause"
    r"|leads? to|result(?:s|ed) in|reason|the problem|broke|breaks?|fail(?:s|ed|ure)?|to (?:avoid|prevent|ensure))\b",
    re.I,
)


def explaining(workspace: Workspace, target: Target) -> list[CodeCommit]:
    """The commits that best explain a file, a symbol or some lines, the most telling first."""
    if not workspace.settings.search.history or (file := readable(workspace, target.path)) is None:
        return []
    try:
        return _of_file(workspace, target.path) if target.is_whole else _of_part(workspace, file, target)
    except GitError as error:
        workspace.warn("HISTORY_UNAVAILABLE", f"past commits are left out, because {error.message}")
        return []


def _of_part(workspace: Workspace, file: File, target: Target) -> list[CodeCommit]:
    repository, definitions = workspace.repository, definitions_at(file, target)
    writers = blamed(repository, target.path, *target.lines, _SECONDS) if target.lines else []
    writers = [sha for sha in writers if sha not in shallow_commits(repository)]
    steps, gap = lineage_of(workspace, definitions, _SECONDS) if definitions else ([], None)
    if gap == "time":
        workspace.warn("HISTORY_INCOMPLETE", "the oldest commits were not reached in time; --history follows them all")
    edits = [step.commit for step in steps if {"edited", "introduced"} & set(step.changes)]
    first = [step.commit for step in steps if "introduced" in step.changes][-1:]

    def chosen(history: History, commits: list[Commit]) -> list[CodeCommit]:
        wrote = [one for one in commits if one.sha in writers and (one.sha in edits or one.kind != NOISE)]
        changed = [one for one in commits if one.sha in edits and one.kind != NOISE]
        return _chosen(workspace, history, changed, wrote, [one for one in commits if one.sha in first])

    return read_commits(workspace, dict.fromkeys([*edits, *writers]), chosen)


def _of_file(workspace: Workspace, path: str) -> list[CodeCommit]:
    """From the index. Until that is complete, git is asked about this one file."""

    def chosen(history: History) -> list[CodeCommit]:
        touches = history.touches(path)
        changed = history.commits([touch.id for touch in touches if touch.kind == CHANGE][:_MOST_WEIGHED])
        first = history.commits([touch.id for touch in touches if touch.status == "A"][-1:])
        return _chosen(workspace, history, changed, [], first)

    found = read_history(workspace, lambda history: chosen(history) if history.complete else None)
    if found is not None:
        return found
    shas = _commits_of_file(workspace.repository, path)
    return read_commits(workspace, shas[:-1][:_MOST_WEIGHED] + shas[-1:], lambda history, _: chosen(history))


def _commits_of_file(repository: Repository, path: str) -> list[str]:
    """The commits that changed a file, newest first, through as many renames as there is time for."""
    found: dict[str, None] = {}
    start, ends, deadline = repository.head(), shallow_commits(repository), time.monotonic() + _SECONDS
    while start and time.monotonic() < deadline and (each := versions(repository, start, path)):
        found |= dict.fromkeys(one.commit for one in each if len(one.parents) < 2 and one.commit not in ends)
        oldest = each[-1]
        changes = changes_of(repository, {oldest.commit: oldest.parents}).get(oldest.commit, [])
        source = next((change.source for change in changes if change.path == path), None)
        start, path = (oldest.parents[0], source) if source and oldest.parents else (None, path)
    return list(found)


def _chosen(
    workspace: Workspace, history: History, changed: list[Commit], wrote: list[Commit], first: list[Commit]
) -> list[CodeCommit]:
    """Each role takes its turn. Recent commits only fill a list that is short."""
    disclosure = Disclosure(workspace, history)
    ids = {commit.id for commit in changed}
    undoing = {revert for original, revert in history.reverted_by.items() if original in ids}
    reverts = sorted((one for one in changed if one.id in undoing), key=lambda one: not one.body)
    standing = [one for one in changed if one.id not in history.reverted_by and one.id not in undoing]
    worded = [one for one in standing if _telling(one)]
    files = history.files(one.id for one in worded)
    # A message that is about many files says little about this one.
    worded.sort(key=lambda one: _telling(one) / math.sqrt(max(len(files[one.id]), 2)), reverse=True)
    found: dict[str, CodeCommit] = {}

    def take(role: Role, commits: list[Commit], room: int) -> None:
        for shown in disclosure.shown((one for one in commits if one.sha not in found), max(room, 0)):
            is_fix = role == "reason" and _FIX.search(shown.subject)
            found[shown.sha] = CodeCommit(**shown.values(), role="fix" if is_fix else role)

    take("line", [one for one in wrote if one not in first], _MOST_OF_A_ROLE)
    take("revert", reverts, _MOST_OF_A_ROLE)
    take("reason", [one for one in worded if one not in first], _MOST - len(found) - len(first))
    take("introduction", first, 1)
    take("recent", [one for one in standing if not _CHORE.search(one.subject)], _LEAST - len(found))
    return list(found.values())


def _telling(commit: Commit) -> float:
    """How much a message promises to explain. A fix counts, a stated reason counts, and a chore is worth little."""
    reasons = min(len(_REASON.findall(f"{commit.subject}\n{commit.body}")), 2)
    is_fix, is_chore = bool(_FIX.search(commit.subject)), bool(_CHORE.search(commit.subject))
    if not (is_fix or reasons) or (is_chore and not (is_fix and reasons)):
        return 0
    return (2 * is_fix + reasons) * (1 + min(len(commit.body), 200) / 200)
