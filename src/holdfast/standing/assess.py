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
    if patience != CACHED_OR_CHEAP and any(line.kind == "unexamined" for one in judged if one for line in one.evidence):
        workspace.warn_of_missing_history()
    return [
        Assessment(now, judgement.standing, judgement.evidence) if judgement else Assessment(now)
        for now, judgement in zip(found, judged, strict=True)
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
