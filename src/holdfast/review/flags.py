"""Review flags: what a reviewer should know about a candidate before approving it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from holdfast.model.documents import CHANGELOG
from holdfast.model.errors import HoldfastError
from holdfast.model.flags import Flag
from holdfast.model.hits import Filters, Hit, Mode
from holdfast.model.records import Record
from holdfast.model.shape import Shape
from holdfast.model.text import one_line
from holdfast.records.catalog import StoredRecords
from holdfast.review.likeness import Statement
from holdfast.review.neighbours import Neighbours
from holdfast.review.passages import repeated_passage
from holdfast.review.project_files import named_files, status_files
from holdfast.review.proof_flags import proof_flags
from holdfast.review.wording import wording_flags
from holdfast.search.finding import find
from holdfast.search.requests import Search
from holdfast.workspace import Workspace

_COMPARED = 5
_QUERY_CHARACTERS = 600
_RELATED_WORDS, _RELATED_MEANING = 0.25, 0.5
_CLOSE_WORDS, _CLOSE_MEANING = 0.6, 0.65


class Similar(Shape):
    """An active record that is like a candidate. `meaning` is the cosine, when the model was used."""

    record: Record
    words: float
    meaning: float | None = None


def flags_for(workspace: Workspace, records: Sequence[Record]) -> list[list[Flag]]:
    """The flags of each candidate."""
    gate = Gate(workspace)
    return [gate.flags(record, gate.similar(record)) for record in records]


class Gate:
    """Compares candidates with what the actor may already see."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.mode: Mode = "auto"
        self.records = StoredRecords(workspace)

    def similar(self, candidate: Record) -> list[Similar]:
        """The active records most like the candidate, other than those that it replaces. The closest is first."""
        statement = Statement.of(candidate)
        local, neighbours = self._local
        nearby = [(local[place], None) for place in neighbours.nearest(statement, _COMPARED)]
        found = [
            Similar(record, round(statement.resemblance(Statement.of(record)), 3), meaning)
            for record, meaning in (*self._found_records(candidate), *nearby)
            if record.id not in (candidate.id, *candidate.supersedes)
        ]
        related = [like for like in found if like.words >= _RELATED_WORDS or (like.meaning or 0) >= _RELATED_MEANING]
        return sorted(related, key=lambda like: -max(like.words, like.meaning or 0))

    def flags(self, candidate: Record, similar: list[Similar]) -> list[Flag]:
        statement = Statement.of(candidate)
        found = [flag for like in similar if (flag := _compared(candidate, statement, like))][:3]
        found += self._repeats(candidate, statement)
        if candidate.scope == "global" and (files := named_files(self.workspace, candidate)):
            message = f"it would follow you to every project, yet names this one's {', '.join(files[:3])}"
            found.append(Flag("GLOBAL_NAMES_PROJECT", message))
        return [*found, *wording_flags(candidate), *proof_flags(candidate.proof)]

    @cached_property
    def _local(self) -> tuple[list[Record], Neighbours]:
        """The local records, with an index of their own: the search index does not hold them."""
        records, neighbours = self.records.select(scopes=("local",)), Neighbours()
        for record in records:
            neighbours.add(Statement.of(record))
        return records, neighbours

    def _found_records(self, candidate: Record) -> Iterator[tuple[Record, float | None]]:
        for record_id, hit in {hit.id: hit for hit in reversed(self._search(candidate, "record"))}.items():
            try:
                yield self.records.get(record_id or ""), hit.score_vector
            except HoldfastError:  # Two files have this id, which is for `audit` to report.
                continue

    def _repeats(self, candidate: Record, statement: Statement) -> Iterator[Flag]:
        if candidate.kind == "checkpoint":
            for path, text in status_files(self.workspace):
                if repeat := repeated_passage(statement, text):
                    message = f"it repeats {path}, which will be kept up to date and this will not:"
                    yield Flag("REPEATS_STATUS_FILE", message, path=path, passage=repeat[1])
                    return
        # What a changelog or a retired document says is not something that the docs say now.
        hits = [hit for hit in self._search(candidate, "document") if not hit.status and hit.kind != CHANGELOG]
        repeats = [
            (repeat, hit) for hit in hits if (repeat := repeated_passage(statement, hit.text or "", hit.score_vector))
        ]
        if repeats:
            (_, passage), hit = max(repeats, key=lambda each: each[0][0])
            yield Flag("REPEATS_DOCS", f"{hit.citation} already says:", path=hit.path, passage=passage)

    def _search(self, candidate: Record, origin: Literal["record", "document"]) -> list[Hit]:
        text = one_line(f"{candidate.title}. {candidate.prose}")[:_QUERY_CHARACTERS]
        try:
            search = Search([text], _COMPARED, self.mode, abstain=False, filters=Filters(origin=origin))
            found = find(self.workspace, search, unborn=True)
        except HoldfastError as error:
            self.workspace.warn(error.code, f"candidates were not compared with records and docs: {error.message}")
            return []
        if found.retrieval_mode == "keyword":
            self.mode = "keyword"  # Else every search would wait a second more for vectors that are missing.
        return found.hits


def _compared(candidate: Record, statement: Statement, like: Similar) -> Flag | None:
    record = like.record
    named = f'{record.id} "{one_line(record.title, 80)}"'
    if "checkpoint" not in (candidate.kind, record.kind) and (clash := statement.contradiction(Statement.of(record))):
        return Flag("MAY_CONTRADICT", f"it may contradict {named}:", record.id, record.path, clash[1].text)
    if like.words >= _CLOSE_WORDS or (like.meaning or 0) >= _CLOSE_MEANING:
        return Flag("SIMILAR", f"it closely resembles {named}", record.id, record.path)
    return None
