"""What a hub answers a reader."""

from typing import Annotated, Any, Self

from holdfast.model.hits import Hit, RetrievalMode, Snapshot, hits_markdown
from holdfast.model.requests import Result
from holdfast.model.shape import Doc, Shape
from holdfast.model.standing import WORDS, Evidence, EvidenceField, Standing, StandingField, standing_remarks
from holdfast.model.text import counted, one_line

_QUOTED_CHARACTERS = 400


class State(Shape):
    """What a commit can change about a file that stays the same. `places` are the code that it is about, now."""

    status: str | None = None
    successor: str | None = None
    freshness: str | None = None
    notice: str | None = None
    standing: Standing | None = None
    evidence: list[Evidence] | None = None
    package: str | None = None
    places: list[str] | None = None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """The state that `to_json` gave."""
        evidence = [Evidence(**line) for line in stored["evidence"]] if "evidence" in stored else None
        return cls(**stored).replace(evidence=evidence)


class HubQueryResult(Result):
    query: str
    snapshot_sha: Annotated[str | None, Doc("The commit, when one repository was searched. Each hit has its own.")]
    snapshot: Snapshot
    retrieval_mode: RetrievalMode
    hits: list[Hit]
    searched: Annotated[int, Doc("How many repositories were searched.")]

    def text(self) -> str:
        source = f"_{self.retrieval_mode} search of {counted(self.searched, 'repository', 'repositories')}_"
        return "\n\n".join([f"# {one_line(self.query, 120)}", hits_markdown(self.hits) or "No hits.", source])


class HubFile(Shape):
    """A record or a document, and how it stands at the repository's indexed commit."""

    repository: str
    commit: str
    path: str
    kind: str
    title: str
    content: str
    id: str | None = None
    status: Annotated[str | None, Doc("Given only when a document is not current.")] = None
    successor: str | None = None
    freshness: str | None = None
    notice: str | None = None
    standing: StandingField = None
    evidence: EvidenceField = None
    via: Annotated[str | None, Doc("In `why`: where its closest anchor is now.")] = None

    def heading(self) -> str:
        """Its citation, and what a reader must know before relying on it."""
        status = self.status and self.status + (f", see {self.successor}" if self.successor else "")
        labels = [self.id and f"{self.kind} {self.id}", self.via and f"on `{self.via}`", status]
        said = ", ".join(filter(None, [*labels, self.standing and WORDS[self.standing]]))
        return one_line(f"`{self.repository}:{self.path}@{self.commit[:7]}`" + f" ({said})" * bool(said))

    def remarks(self) -> list[str]:
        """Why it needs checking, a line for each reason."""
        return list(map(one_line, standing_remarks(self.standing, self.evidence, self.freshness, self.notice)))


class HubReadResult(Result):
    file: HubFile
    first_line: int
    next_line: Annotated[int | None, Doc("Where to go on, when the file is longer than one answer.")] = None

    def text(self) -> str:
        quoted = "\n".join(f"> {line}" for line in (self.file.heading(), *self.file.remarks()))
        more = f"_It goes on: read it with line {self.next_line}._" if self.next_line else ""
        start = f"_From line {self.first_line}._" if self.first_line > 1 else ""
        return "\n\n".join(filter(None, [quoted, start, self.file.content.strip("\n"), more]))


class HubWhyResult(Result):
    records: Annotated[list[HubFile], Doc("The records and documents about that code, the most specific first.")]
    omitted: int

    def text(self) -> str:
        lines = []
        for record in self.records:
            lines += [f"- **{one_line(record.title, 160)}** {record.heading()}"]
            lines += [f"  {one_line(record.content, _QUOTED_CHARACTERS)}"] * bool(record.content.strip())
            lines += (f"  - {remark}" for remark in record.remarks())
        lines += [f"- and {self.omitted:,} more"] * bool(self.omitted)
        return "\n".join(lines) or "No record governs this code."


class HubCoreResult(Result):
    repository: str
    commit: str
    content: Annotated[str, Doc("The repository's core memory, then the records that can be read on demand.")]
    tokens: int

    def text(self) -> str:
        return self.content.rstrip("\n") or "There is no core memory."
