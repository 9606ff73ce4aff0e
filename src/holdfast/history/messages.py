"""What a commit says: its message without boilerplate, what it reverted, and whether it carries any weight."""

import re
from collections.abc import Sequence

from holdfast.git.log import Change, Logged
from holdfast.history.commits import CHANGE, MERGE, NOISE
from holdfast.index.commits import NewCommit
from holdfast.index.terms import terms
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import one_line, unix_lines

_MOST_FILES = 50
_MOST_FILES_REFORMATTED = 5
_SUBJECT_WEIGHT = 2
_LONGEST_SUBJECT = 200
_LONGEST_BODY = 4000
_LONGEST_MESSAGE = 20_000

_BOT = re.compile(
    r"\[bot\]|\b(?:dependabot|renovate|greenkeeper|github-actions|semantic-release)\b|[-_ ]bot <|[<+._-]bot@", re.I
)
_MERGE = re.compile(r"(?:Auto merge|Merged?|Rollup merge)\b.*\n?")
_REFORMATTING = re.compile(
    r"\b(?:re-?format\w*|re-?indent\w*|white ?space|prettier|rustfmt|gofmt|clang-format|isort|pep-?8|pyupgrade"
    r"|(?:ruff|cargo) (?:format|fmt)|(?:run|ran|apply|applied|with) (?:black|the formatter)|formatting)\b"
    r"|^(?:style|fmt|format)\b",
    re.I,
)
# Trailers, a template's comments and check boxes, and the list of conflicts that git adds to a merge.
_BOILERPLATE = re.compile(
    r"^(?:(?:[\w-]+-(?:by|id|on)|cc): .*|This reverts commit.*(?:\nchanges made to \w+\.)?|Reverts \S*#\d+$"
    r"|\(cherry picked from commit \w+\)| *<!--(?s:.*?)-->| ?[-*] \[[ x]\] .*"
    r"|(?:# ?)?Conflicts:(?:\n#?(?:\t.*)?$)+|-{3,}$)",
    re.I | re.M,
)
_REVERTED_SHA = re.compile(r"^(?:This )?reverts (?:commit )?([0-9a-f]{7,64})\b", re.I | re.M)
_REVERTED_SUBJECT = re.compile(r'(?:Revert:? "(.+)"|revert: (.+?))(?: \(#\d+\))?$')
# Since 2.43, git's subject for the revert of a revert.
_REAPPLIED_SUBJECT = re.compile(r'Reapply "(.+)"(?: \(#\d+\))?$')


def is_silent_merge(commit: Logged) -> bool:
    """Whether it is a merge with nothing but git's own words. What it changed need not be read."""
    return len(commit.parents) > 1 and not _BOILERPLATE.sub("", _own_words(commit)[:_LONGEST_MESSAGE]).strip()


def indexed(commit: Logged, rank: int, changes: list[Change]) -> NewCommit:
    """A commit's rows. One that carries no weight has no terms, so no search finds it."""
    message = mask_secrets(_own_words(commit))[:_LONGEST_MESSAGE]
    first, _, rest = message.partition("\n")
    subject = one_line(first, _LONGEST_SUBJECT)
    body = re.sub(r"\n\s*\n", "\n\n", _BOILERPLATE.sub("", rest)).strip()[:_LONGEST_BODY] if rest else ""
    kind = _kind(commit, subject, changes)
    if kind == NOISE and len(commit.parents) > 1:
        changes = []
    found = message_terms(subject, body) if kind != NOISE else []
    reverts = _reverted(subject, message) if len(commit.parents) == 1 else []
    return NewCommit(commit.sha, commit.parents, commit.seconds, rank, kind, subject, body, found, changes, reverts)


def message_terms(subject: str, body: str) -> list[str]:
    """The terms by which a commit is found."""
    return terms(subject) * _SUBJECT_WEIGHT + terms(body)


def _own_words(commit: Logged) -> str:
    """The message. That of a pull request's merge starts at the request's title."""
    message = unix_lines(commit.message).strip()
    opening = _MERGE.match(message) if len(commit.parents) > 1 else None
    return message[opening.end() :].strip() if opening else message


def _kind(commit: Logged, subject: str, changes: Sequence[Change]) -> str:
    reformats = len(changes) > _MOST_FILES_REFORMATTED and _REFORMATTING.search(subject)
    if not subject or reformats or not 0 < len(changes) <= _MOST_FILES or _BOT.search(commit.author):
        return NOISE
    return MERGE if len(commit.parents) > 1 else CHANGE


def _reverted(subject: str, message: str) -> list[tuple[str, str]]:
    """The id and subject of what it undid. A rebase changes the id, and a squashed revert may name none."""
    title = ""
    if match := _REVERTED_SUBJECT.match(subject):
        title = match[1] or match[2]
    elif match := _REAPPLIED_SUBJECT.match(subject):
        title = f'Revert "{match[1]}"'
    shas = [sha.lower() for sha in _REVERTED_SHA.findall(message)] or [""] * bool(title)
    return [(sha, title if len(shas) == 1 else "") for sha in shas]
