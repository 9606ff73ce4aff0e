"""The one way to learn a record's freshness, standing and evidence."""

from collections.abc import Sequence

from holdfast.anchors.current import freshness_of_all
from holdfast.model.records import Record
from holdfast.model.standing import Assessment, Judgement
from holdfast.standing.judging import Judge
from holdfast.workspace import Workspace

CACHED_OR_CHEAP = 0.0
WHILE_READING = 1.0


def assess(
    workspace: Workspace, records: Sequence[Record], *, at: str | None = None, patience: float | None = None
) -> list[Assessment]:
    """Each record's assessment, in the worktree or at a resolved commit.

    `patience` limits the seconds spent on what is not cached: None for a command that checks, `WHILE_READING` for
    a search, and `CACHED_OR_CHEAP` for a hook. A change that there is no time to examine is doubted, and its
    evidence says so.
    """
    found = freshness_of_all(workspace, records, at, patience)
    judge = Judge(workspace, at, patience)
    judged = [judge.judge(record, now) for record, now in zip(records, found, strict=True)]
    found = [judge.in_full(record, now) for record, now in zip(records, found, strict=True)]
    judged = _by_proofs(workspace, records, judged, at, patience)
    judged = _without_withheld_messages(workspace, judged) if workspace.actor.is_agent else judged
    if patience != CACHED_OR_CHEAP and any(line.kind == "unexamined" for one in judged if one for line in one.evidence):
        workspace.warn_of_missing_history()
    return [
        Assessment(now, judgement.standing, judgement.evidence) if judgement else Assessment(now)
        for now, judgement in zip(found, judged, strict=True)
    ]


def _without_withheld_messages(workspace: Workspace, judged: list[Judgement | None]) -> list[Judgement | None]:
    """Evidence is cached for every actor, and a file may have been made human-only since, so this comes last."""
    quoted = {line.commit for one in judged if one for line in one.evidence if line.commit and line.kind != "proof"}
    if not quoted:
        return judged
    from holdfast.history.withheld import Withheld

    if not (hidden := Withheld(workspace).commits_among(quoted)):
        return judged
    from holdfast.standing.telling import without_message

    return [
        one
        and one.replace(evidence=[without_message(line) if line.commit in hidden else line for line in one.evidence])
        for one in judged
    ]


def _by_proofs(
    workspace: Workspace,
    records: Sequence[Record],
    judged: list[Judgement | None],
    at: str | None,
    patience: float | None,
) -> list[Judgement | None]:
    """The judgements, overruled where a proof has a cached verdict. No proof is run here."""
    if workspace.found_repository is None or not any(record.proof for record in records):
        return judged
    from holdfast.standing.proof_verdicts import by_proof

    def weigh(record: Record) -> Judgement | None:
        return Judge(workspace, at, patience).judge(record, freshness_of_all(workspace, [record], at, patience)[0])

    return [
        by_proof(workspace, record, judgement, at, weigh) if record.proof and record.scope != "attached" else judgement
        for record, judgement in zip(records, judged, strict=True)
    ]
