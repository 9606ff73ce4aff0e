"""What history adds to a search or a packet: a few past commits, and the files where such work was done."""

from typing import NamedTuple

from holdfast.history.commits import History
from holdfast.history.disclosure import Disclosure
from holdfast.history.matching import Matches
from holdfast.history.reading import peek_history, read_history
from holdfast.model.commits import LikelyFile, PastCommit
from holdfast.workspace import Workspace

_MOST_COMMITS = 3


class Precedents(NamedTuple):
    """The commits that match a text, and its likely files."""

    commits: list[PastCommit]
    files: list[LikelyFile]


def precedents(
    workspace: Workspace, text: str, at: str | None, *, abstain: bool, ingest: bool, files: bool = True
) -> Precedents:
    """What the ancestors of the commit `at` have on a text. With no commit or no text, nothing."""

    def work(history: History) -> Precedents:
        if abstain and history.is_thin:
            return Precedents([], [])
        matches, disclosure = Matches(history, workspace.caches.stemmer, text), Disclosure(workspace, history)
        found = Precedents(_commits(matches, disclosure, abstain), [])
        if not files or (abstain and not matches.related()):
            return found
        from holdfast.history.likely_files import likely_files

        return found._replace(files=likely_files(matches, workspace.repository, disclosure.may_name, fill=not abstain))

    read = read_history if ingest else peek_history
    return (read(workspace, work, at=at) if at and text else None) or Precedents([], [])


def _commits(matches: Matches, disclosure: Disclosure, abstain: bool) -> list[PastCommit]:
    """One commit for each subject: a backport or a pull request's merge repeats it."""
    chosen = [match.id for match in (matches.close() if abstain else matches.best)]
    commits = matches.history.index.commits(chosen)
    by_subject = {commits[id].subject: id for id in reversed(chosen)}
    distinct = (commits[id] for id in chosen if by_subject[commits[id].subject] == id)
    return disclosure.shown(map(matches.from_best_paragraph, distinct), _MOST_COMMITS)
